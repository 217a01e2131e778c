"""The copies that `directory-operand` makes are no configuration for any other command.

They are there while its command runs, and after a crash of the whole machine or container.
"""

from tfshim import notes, prescan
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Result, Run, on
from tfshim.legacy import copies

ID = "stray-copies"
_READING_THE_CONFIGURATION = (
    *("init", "get", "plan", "apply", "destroy", "refresh", "import"),
    *("console", "graph", "validate", "fmt", "test", "providers"),
)


def wrap(call: Call, run: Run) -> Result:
    command = call.invocation.command.partition(" ")[0]
    would_read_them = command in _READING_THE_CONFIGURATION and not call.saved_plan
    if count := copies.clear(call, ID, wait=would_read_them):
        notes.note(ID, f"cleared {notes.counted(count, 'temporary file')} of an earlier command")
    return run(call)


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Removes the copies that a killed command left, and waits for those that are in use.",
    versions=EVERY_RELEASE,
    commands=on(prescan.ANY_COMMAND, only_with=(prescan.COPIES_LOCK,)),
    when=lambda call: not (call.borrowed and call.borrowed.copies),
    wrap=wrap,
)
