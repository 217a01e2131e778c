"""A renamed or re-keyed resource plans as one object destroyed and another created."""

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, on
from tfshim.output import plan_text


def explain(call: Call, result: Result) -> str | None:
    if result.status not in (0, 2) or not (
        b"destroyed" in result.stdout or b'"delete"' in result.stdout
    ):
        return None
    changes = plan_text.read(result.stdout, call.binary, result.json).changes
    if types := sorted({old.type for old, _ in plan_text.possible_moves(changes)}):
        return (
            f"this plan destroys and creates {notes.listed(types)} at different addresses. "
            "If that is a rename, `tfshim moves` keeps the objects."
        )
    return None


FIX = Fix(
    id="moves-hint",
    kind=HINTS,
    summary="Points to `tfshim moves` when a plan looks like a rename.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("plan"),
    explain=explain,
)
