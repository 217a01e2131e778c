"""Up to 0.11, `plan FILE` printed a saved plan. That is `show FILE` now.

Up to 0.14, `graph FILE` drew one. That is `graph -plan=FILE` now.
"""

from tfshim.capabilities import NO_DIRECTORY_OPERAND
from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import LOCK_FLAGS, flag
from tfshim.plans import planfile

ID = "plan-of-a-plan"


def _given_a_plan(call: Call) -> bool:
    if len(call.invocation.operands) != 1:
        return False
    return planfile.is_plan(call.path(call.invocation.operands[0]))


def rewrite(call: Call) -> Rewrite | None:
    if call.invocation.command == "graph":
        if not (call.binary.has(NO_DIRECTORY_OPERAND) and _given_a_plan(call)):
            return None
        named = call.invocation.with_operands().adding(flag("-plan", *call.invocation.operands))
        return rewritten(call, named, "`graph FILE` is `graph -plan=FILE` now")
    plain = call.invocation.without("-input", *LOCK_FLAGS, "-refresh")
    if plain.without("-no-color").flags or not _given_a_plan(call):
        return None
    return rewritten(call, plain._replace(command="show"), "`plan FILE` is `show FILE` now")


def refuse(call: Call) -> None:
    if call.invocation.command == "plan" and _given_a_plan(call):
        raise Refusal(ID, "`plan` takes no saved plan now. Use `show FILE`, without these flags.")


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Turns `plan FILE` into `show FILE`, and gives `graph FILE` its flag.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("plan", "graph"),
    rewrite=rewrite,
    refuse=refuse,
)
