"""Up to 0.11, `plan FILE` printed a saved plan. That is `show FILE` now."""

from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import LOCK_FLAGS
from tfshim.plans import planfile

ID = "plan-of-a-plan"


def _given_a_plan(call: Call) -> bool:
    if len(call.invocation.operands) != 1:
        return False
    return planfile.is_plan(call.path(call.invocation.operands[0]))


def rewrite(call: Call) -> Rewrite | None:
    plain = call.invocation.without("-input", *LOCK_FLAGS, "-refresh")
    if plain.without("-no-color").flags or not _given_a_plan(call):
        return None
    return rewritten(call, plain._replace(command="show"), "`plan FILE` is `show FILE` now")


def refuse(call: Call) -> None:
    if _given_a_plan(call):
        raise Refusal(ID, "`plan` takes no saved plan now. Use `show FILE`, without these flags.")


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Turns `plan FILE` into `show FILE`.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("plan"),
    rewrite=rewrite,
    refuse=refuse,
)
