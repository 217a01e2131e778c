"""In 0.11, `state rm` and `state mv` also hit resources of the same name in child modules."""

import re

from tfshim import notes
from tfshim.fixes import REFUSALS, Call, Fix, on
from tfshim.guard import approval
from tfshim.process import ask

ID = "child-module-match"


def refuse(call: Call) -> None:
    operands = call.invocation.operands
    others = []
    for given in operands[:1] if call.invocation.command == "state mv" else operands:
        if not re.fullmatch(r"(module\.[^.]+\.?)+", given):
            rows = ask.ask(
                call, "state", "list", *ask.users_flags(call, "-state"), "--", given
            ).stdout.decode()
            named = tuple(word.partition("[")[0] for word in operands)
            others += [
                r for r in rows.split() if r.startswith("module.") and not r.startswith(named)
            ]
    if others:
        reason = (
            f"{call.binary} would also hit {notes.listed(others)}, and would not say so. "
            "Move those to another name first, and back afterwards."
        )
        approval.demand(call, ID, reason, [call.invocation.command, *operands, *others])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses a `state rm` or `state mv` that would also hit a child module's resource.",
    report="https://github.com/hashicorp/terraform/issues/18048",
    versions={"terraform": "<0.12"},
    commands=on("state rm", "state mv"),
    refuse=refuse,
)
