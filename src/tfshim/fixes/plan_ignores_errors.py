"""With a missing or broken var-file, `plan` reports it, plans with the defaults and exits 0.

`refresh` does the same, and stores what the defaults give.
"""

import os

from tfshim import cache, notes
from tfshim.errors import Refusal
from tfshim.fixes import Fix, Run, in_errors
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

ID = "plan-ignores-errors"


def refuse(call: Call) -> None:
    """A refresh writes state, so its variables are tried first on a command that does stop."""
    if call.invocation.command != "refresh":
        return
    from tfshim.terraform.ask import ask, early_variables

    tried = ask(call, "providers", *early_variables(call))
    if in_errors(tried, r"variables file|-var option| on .+ line \d"):
        raise Refusal(
            ID,
            f"{call.binary} would refresh the state despite an error "
            f"({diagnostics.headline(tried.stderr)}). Run `plan` with these arguments to see it.",
        )


def recover(call: Call, run: Run) -> Result:
    saved = call.path(call.invocation.value("-out"))
    earlier = cache.stamp(saved)
    result = run(call)
    if result.status not in (0, 2) or not diagnostics.reported(result):
        return result
    written = os.path.isfile(saved) and cache.stamp(saved) != earlier
    if written:
        os.unlink(saved)
    notes.note(
        ID,
        f"{call.binary} went on despite the error above, so the result is wrong"
        + (" and the plan's file was removed" if written else "")
        + ". Correct the error and run it again.",
    )
    return result._replace(status=1)


FIX = Fix(
    id=ID,
    summary="Fails a plan or refresh that would go on without its var-file.",
    report="https://github.com/hashicorp/terraform/issues/38685",
    versions={"terraform": ">=1.15.0,<1.15.6"},
    commands=("plan", "refresh", "query"),
    refuse=refuse,
    recover=recover,
)
