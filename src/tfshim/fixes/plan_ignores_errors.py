"""With a missing or broken var-file, `plan` reports it, plans with the defaults and exits 0."""

import os

from tfshim import cache, notes
from tfshim.fixes import Fix, Run
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

ID = "plan-ignores-errors"


def recover(call: Call, run: Run) -> Result:
    saved = call.path(call.invocation.value("-out"))
    earlier = cache.stamp(saved)
    result = run(call)
    if result.status not in (0, 2) or not (
        b"Error" in result.stderr or b'"error"' in result.stdout
    ):
        return result
    from tfshim.terraform import plan_text

    if not plan_text.failed(result.stdout, result.stderr):
        return result
    written = os.path.isfile(saved) and cache.stamp(saved) != earlier
    if written:
        os.unlink(saved)
    notes.note(
        ID,
        f"{call.binary} planned despite the error above, so the plan is wrong"
        + (" and its file was removed" if written else "")
        + ". Correct the error and plan again.",
    )
    return result._replace(status=1)


FIX = Fix(
    id=ID,
    summary="Fails a plan that went on without its var-file, and removes the saved plan.",
    report="https://github.com/hashicorp/terraform/issues/38685",
    versions={"terraform": ">=1.15.0,<1.15.6"},
    commands=("plan",),
    recover=recover,
)
