"""In 0.11, `state rm` and `state mv` also hit resources of the same name in child modules."""

import re

from tfshim import ask, notes
from tfshim.fixes import REFUSALS, Call, Fix, on
from tfshim.guard import approval, patterns

ID = "child-module-match"


def refuse(call: Call) -> None:
    operands = call.invocation.operands
    sources = operands[:1] if call.invocation.command == "state mv" else operands
    named, others = [word.partition("[")[0] for word in sources], list[str]()
    for given in sources:
        if not re.fullmatch(r"(module\.[^.]+\.?)+", given):
            rows = ask.ask(
                call, "state", "list", *ask.users_flags(call, "-state"), "--", given
            ).stdout.decode()
            inside = (row for row in rows.split() if row.startswith("module."))
            others += [r for r in inside if not patterns.is_within(r, named)]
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
