"""A saved plan is rejected where the apply job's lock file is not the plan job's, even by a hash.

The advice to plan again fails the same way. The plan holds the lock file that it was made with.
"""

from tfshim import shells
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, for_pasting, on
from tfshim.plans import planfile

NAME = ".terraform.lock.hcl"


def explain(call: Call, result: Result) -> str | None:
    if not (result.search("different set of external dependency selections") and call.saved_plan):
        return None
    if not planfile.holds(call.saved_plan, NAME):
        return None
    extract = shells.pasteable("unzip", "-o", call.saved_plan, NAME, "-d", call.directory)
    return (
        f"this {NAME} is not the one that the plan was made with. To take the plan's own, run "
        f"`{extract}` and `{for_pasting(call, 'init')}`, and apply again. Better, commit it."
    )


FIX = Fix(
    id="plan-lock-file",
    kind=HINTS,
    summary="Says how to take a saved plan's own lock file, where the apply job has another.",
    report="https://github.com/gruntwork-io/terragrunt/issues/2646",
    versions=EVERY_RELEASE | {"terraform": ">=1.1"},
    commands=on("apply"),
    explain=explain,
    only_on_failure=True,
)
