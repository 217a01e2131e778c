"""From 0.15 on, commands take no trailing directory.

`-chdir` is not the same: it moves the state, the variable files, the workspace and
`path.module`, so that a live stack can plan as all new. Only `.` can be dropped exactly.
"""

import os

from tfshim import prescan, shells
from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Rewrite, on, rewritten

ID = "directory-operand"
_COMMON = ("init", "plan", "apply", "destroy", "refresh")
# How many operands come before the directory.
_BEFORE = dict.fromkeys((*_COMMON, "get", "graph", "console", "providers"), 0) | {"force-unlock": 1}
for _group in ("workspace", "env"):
    _BEFORE |= {
        f"{_group} {verb}": int(verb != "list") for verb in ("list", "new", "select", "delete")
    }


def _directory(call: Call) -> str:
    operands = call.invocation.operands
    given = operands[-1] if len(operands) == _BEFORE[call.invocation.command] + 1 else ""
    return given if given and os.path.isdir(call.path(given)) else ""


def rewrite(call: Call) -> Rewrite | None:
    if not (given := _directory(call)) or os.path.realpath(call.path(given)) != call.directory:
        return None
    without = call.invocation.with_operands(*call.invocation.operands[:-1])
    return rewritten(call, without, f"{call.binary} takes no directory; dropped the current one")


def refuse(call: Call) -> None:
    if given := _directory(call):
        raise Refusal(
            ID,
            f"{call.binary} takes no directory after the command, and -chdir would use another "
            "state and other variables. Move terraform.tfstate and the .tfvars files into the "
            "directory, and check that this is clean before any apply: "
            + shells.pasteable(call.binary.product, f"-chdir={given}", "plan"),
        )


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Drops a trailing directory that is the current one, and explains any other.",
    report="https://github.com/google/megalista/pull/18",
    versions=EVERY_RELEASE | {"terraform": ">=0.15"},
    commands=on(*_BEFORE, only_with=(prescan.DAMAGED,)) | on(*_COMMON),
    rewrite=rewrite,
    refuse=refuse,
)
