"""From 0.15 on, commands take no trailing directory.

`-chdir` is not the same: it moves the state, the variable files, the workspace and
`path.module`, so that a live stack can plan as all new. For one command, the shim puts copies of
the directory's files into the working directory, edited so that their paths mean what they did.
The manual's page on old pipelines has the conditions.
"""

import os

from tfshim import files, prescan, shells
from tfshim.capabilities import INIT_TAKES_A_DIRECTORY
from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Result, Rewrite, Run, on, rewritten
from tfshim.legacy import borrowing, copies
from tfshim.libraries import json
from tfshim.output import replacing, streams
from tfshim.process.call import Borrowed

ID = "directory-operand"
# How many operands come before the directory.
_BEFORE = dict.fromkeys(
    ("init", "plan", "apply", "destroy", "refresh", "get", "graph", "console", "providers"), 0
) | {"force-unlock": 1}
_WORKSPACES = {
    f"{group} {verb}": int(verb != "list")
    for group in ("workspace", "env")
    for verb in ("list", "new", "select", "delete")
}
_BEFORE |= _WORKSPACES
# These still take a directory, but would not find the modules as `init DIR` has recorded them.
_STILL_TAKING_ONE = ("validate", "import")
# These need no configuration, but for the block of the backend that `init DIR` has recorded.
_FOLLOWING = ("output", "show", "taint", "untaint", "force-unlock", *_WORKSPACES)
_FOLLOWING += ("state list", "state show", "state pull", *prescan.STATE_EDITS)
# Once the operand has been dropped, the lock on the copies is what keeps this fix awake.
_SIGNS = (prescan.NAMES_A_DIRECTORY, prescan.COPIES_LOCK, prescan.DIRECTORY_RECORD)


def _named(call: Call) -> str:
    """The directory that the command names, as it was typed."""
    command, operands = call.invocation.command, call.invocation.operands
    if command in _STILL_TAKING_ONE and not borrowing.recorded(call):
        return ""
    if command == "import":
        given = call.invocation.value("-config")
    else:
        wanted = 0 if command == "validate" else _BEFORE.get(command)
        given = operands[-1] if operands and len(operands) - 1 == wanted else ""
    return given if given and os.path.isdir(call.path(given)) else ""


def _borrowed(call: Call, given: str) -> Borrowed | str:
    """The copies, or why there can be none."""
    if call.invocation.value("-from-module"):
        return (
            "-from-module would fill the working directory. Fetch the module in a step of its own"
        )
    if call.invocation.command == "init" and call.settings.scripts_predate(INIT_TAKES_A_DIRECTORY):
        return "in the release that the script is for, `init` copied it here. Use -from-module"
    try:
        return borrowing.of(call, given)
    except borrowing.Inexact as reason:
        return str(reason)


def rewrite(call: Call) -> Rewrite | None:
    invocation = call.invocation
    if not (given := _named(call)):
        return _resumed(call) if call.saved_plan or invocation.command in _FOLLOWING else None
    without = invocation.with_operands(*invocation.operands[:-1])
    if invocation.command == "import":
        without = invocation.without("-config")
    if os.path.realpath(call.path(given)) == call.directory:
        reason = f"{call.binary} takes no directory; dropped the current one"
        return None if invocation.command in _STILL_TAKING_ONE else rewritten(call, without, reason)
    if isinstance(borrowed := _borrowed(call, given), str):
        return None
    reason = f"running here on temporary copies of the files in {borrowed.directory}"
    if invocation.command not in _STILL_TAKING_ONE:
        reason = f"{call.binary} takes no directory; {reason}"
    return Rewrite(call._replace(invocation=without, borrowed=borrowed), reason)


def _resumed(call: Call) -> Rewrite | None:
    if not (borrowed := (call := borrowing.resumed(call)).borrowed):
        return None
    reason = f"using temporary copies of the files in {borrowed.directory}, which name the backend"
    return Rewrite(call, reason if borrowed.copies else "")


def refuse(call: Call) -> None:
    if call.borrowed or call.invocation.command in _STILL_TAKING_ONE or not (given := _named(call)):
        return
    if isinstance(reason := _borrowed(call, given), str):
        raise Refusal(
            ID,
            f"{call.binary} takes no directory after the command, and tfshim cannot stand in for "
            f"{given} exactly: {reason}.\n-chdir would use another state and other variables. To "
            "change over to it, move terraform.tfstate and the .tfvars files into the directory, "
            "and check that this is clean before any apply: "
            + shells.pasteable(call.binary.product, f"-chdir={given}", "plan"),
        )


def when(call: Call) -> bool:
    return bool(call.borrowed.copies or call.saved_plan if call.borrowed else _named(call))


def wrap(call: Call, run: Run) -> Result:
    """Show each copy under the name of its original."""
    if not call.borrowed:
        return run(call)
    folder = call.borrowed.directory + "/"
    start, rest = copies.START.encode(), copies.PREFIX.removeprefix(copies.START).encode()
    spelt = json.dumps(folder)[1:-1] if call.invocation.enabled("-json") else folder
    initialises = call.invocation.command in ("init", "get")
    own_lock_file = initialises and borrowing.owns_the_lock_file(call)
    # Old releases had no such file, so one directory's providers never bound the next.
    if own_lock_file and borrowing.recorded(call) not in ("", call.borrowed.directory):
        files.discard(call.path(prescan.LOCK_FILE))
    result = run(
        call._replace(
            show=streams.chained(replacing.Replacing(start, rest, os.fsencode(spelt)), call.show),
            show_errors=replacing.Replacing(start, rest, os.fsencode(folder)),
        )
    )
    if initialises:
        borrowing.record(call, own_lock_file)
    return result


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Runs `plan DIR` and the rest as releases up to 0.14 did, or says why it cannot.",
    report="https://github.com/google/megalista/pull/18",
    versions=EVERY_RELEASE | {"terraform": ">=0.15"},
    commands=on(*_BEFORE, *_STILL_TAKING_ONE, *_FOLLOWING, only_with=_SIGNS) | on("apply"),
    rewrite=rewrite,
    when=when,
    refuse=refuse,
    wrap=wrap,
)
