"""A renamed or re-keyed resource plans as one object destroyed and another created."""

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def explain(call: Call, result: Result) -> str | None:
    if result.status not in (0, 2) or not (
        b"destroyed" in result.stdout or b'"delete"' in result.stdout
    ):
        return None
    from tfshim.terraform import plan_text

    if result.json:
        changes = plan_text.read_events(result.stdout)
    else:
        changes = plan_text.read(result.stdout, call.binary).changes
    if types := plan_text.possible_moves(changes):
        return (
            f"this plan destroys and creates {notes.listed(types)} at different addresses. "
            "If that is a rename, `tfshim moves` keeps the objects."
        )
    return None


FIX = Fix(
    id="moves-hint",
    summary="Points to `tfshim moves` when a plan looks like a rename.",
    report="",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=("plan",),
    order=90,
    explain=explain,
)
