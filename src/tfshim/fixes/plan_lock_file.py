"""A saved plan is rejected where the apply job's lock file is not the plan job's, even by a hash.

The advice to plan again fails the same way. The plan holds the lock file that it was made with.
"""

import os

from tfshim import files, notes, shells
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, Run, for_pasting, on
from tfshim.plans import planfile
from tfshim.prescan import LOCK_FILE

ID = "plan-lock-file"


def wrap(call: Call, run: Run) -> Result:
    """A job from before 0.14 hands on the plan and `.terraform`, and knows of no lock file."""
    own = (
        b""
        if os.path.lexists(path := call.path(LOCK_FILE))
        else planfile.lock_file(call.saved_plan)
    )
    if b'provider "' in own:
        files.publish(path, own, mode=0o644)
        notes.note(ID, f"there is no {LOCK_FILE} here, so took the one in the plan")
    return run(call)


def explain(call: Call, result: Result) -> str | None:
    differs = result.search("different set of external dependency selections")
    if not (differs and planfile.lock_file(call.saved_plan)):
        return None
    extract = shells.pasteable("unzip", "-o", call.saved_plan, LOCK_FILE, "-d", call.directory)
    return (
        f"this {LOCK_FILE} is not the one that the plan was made with. To take the plan's own, run "
        f"`{extract}` and `{for_pasting(call, 'init')}`, and apply again. Better, commit it."
    )


FIX = Fix(
    id=ID,
    kind=HINTS,
    summary="Takes a saved plan's own lock file where there is none, and else says how to.",
    report="https://github.com/gruntwork-io/terragrunt/issues/2646",
    versions=EVERY_RELEASE | {"terraform": ">=1.1"},
    commands=on("apply"),
    when=lambda call: call.saved_plan,
    wrap=wrap,
    explain=explain,
)
