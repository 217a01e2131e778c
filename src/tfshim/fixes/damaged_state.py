"""A local state of 0 bytes counts as none, so everything is created again and its backup is lost.

One that is cut off or holds a NUL fails with "Error acquiring the state lock".
"""

import os

from tfshim import prescan
from tfshim.configuration import backend
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Fix, Result, on
from tfshim.guard import approval
from tfshim.state import damage

ID = "damaged-state"
_UNPARSED = r"state file (format|could not be)|Decoding state|(?i:(load|read)(ing)? state)"


def _file_in_use(call: Call) -> str:
    """A migration leaves 0 bytes too, in a file that no longer counts."""
    header = backend.local_header(call)
    in_use = header and (backend.names_a_file(call) or backend.in_use(call).type == "local")
    return os.path.realpath(header.path) if header and in_use else ""


def _emptied(call: Call) -> str:
    """What to say of a state of 0 bytes that once had objects."""
    header = backend.local_header(call)
    if not (header and os.path.isfile(header.path)) or os.path.getsize(header.path):
        return ""
    path = _file_in_use(call)
    if not (path and damage.of(path) and damage.sound_copy(call, path)):
        return ""
    return (
        f"{path} has 0 bytes, so everything would be created again. {damage.way_back(call, path)}"
    )


def refuse(call: Call) -> None:
    if call.invocation.command in ("apply", "destroy", "refresh", "import") and (
        said := _emptied(call)
    ):
        approval.demand(call, ID, said, [said])


def explain(call: Call, result: Result) -> str | None:
    if result.search(_UNPARSED) and (path := _file_in_use(call)) and (fault := damage.of(path)):
        return f"{path} {fault}. {damage.way_back(call, path)}"
    planned_anew = b" to add" in result.stdout and b"Refreshing state" not in result.stdout
    return _emptied(call) if planned_anew and call.invocation.command == "plan" else None


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses to apply over a local state of 0 bytes, and names a damaged state's backup.",
    report="https://github.com/hashicorp/terraform/issues/34266",
    versions=EVERY_RELEASE,
    commands=on("init", "plan", *prescan.WRITING),
    refuse=refuse,
    explain=explain,
)
