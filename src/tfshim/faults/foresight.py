"""A known fault does its harm in the apply, but the time to hear of it is the plan."""

from tfshim.faults import table
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, on


def explain(call: Call, result: Result) -> str | None:
    if result.status not in (0, 2) or b"Plan:" not in result.stdout:
        return None
    found = table.ahead(call)
    return f"its apply will be refused, as {found}" if found else None


FIX = Fix(
    id="fault-ahead",
    kind=HINTS,
    summary="Says after a plan that its apply would meet a known fault of this release.",
    fault=__doc__,
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("plan"),
    explain=explain,
)
