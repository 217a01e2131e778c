"""With a missing or broken var-file, `plan` reports it, plans with the defaults and exits 0.

`refresh` does the same, and stores what the defaults give.
"""

import os

from tfshim import ask, cache
from tfshim.errors import Refusal
from tfshim.fixes import REFUSALS, Call, Fix, Result, Run, on

ID = "plan-ignores-errors"


def refuse(call: Call) -> None:
    """A refresh writes state, so its variables are tried first on a command that does stop."""
    if call.invocation.command != "refresh":
        return
    tried = ask.ask(call, "providers", *ask.early_variables(call))
    if tried.search(r"variables file|-var option| on .+ line \d"):
        raise Refusal(
            ID,
            f"{call.binary} would refresh the state despite an error "
            f"({tried.headline}). Run `plan` with these arguments to see it.",
        )


def wrap(call: Call, run: Run) -> Result:
    saved = call.path(call.invocation.value("-out"))
    earlier = cache.file_signature(saved)
    result = run(call)
    if result.status not in (0, 2) or not result.errors:
        return result
    written = os.path.isfile(saved) and cache.file_signature(saved) != earlier
    if written:
        os.unlink(saved)
    return result._replace(status=1).with_note(
        ID,
        f"{call.binary} went on despite the error above, so the result is wrong"
        + (" and the plan's file was removed" if written else "")
        + ". Correct the error and run it again.",
    )


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Fails a plan or refresh that would go on without its var-file.",
    report="https://github.com/hashicorp/terraform/issues/38685",
    versions={"terraform": ">=1.15.0,<1.15.6"},
    commands=on("plan", "refresh", "query"),
    refuse=refuse,
    wrap=wrap,
)
