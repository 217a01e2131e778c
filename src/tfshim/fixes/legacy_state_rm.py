"""Up to 0.12, removing what is not in state succeeded, so such scripts could run twice."""

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Fix, Run
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

ID = "legacy-state-rm"


def recover(call: Call, run: Run) -> Result:
    result = run(call._replace(hold_errors=True))
    errors = diagnostics.errors(result.stderr)
    if not errors or not all("No matching objects found" in error.detail for error in errors):
        return result
    notes.note(ID, "there was nothing to remove, which the script expects to succeed")
    notes.write(notes.STDOUT, b"No matching resource instances found.\n")
    return Result(0)


FIX = Fix(
    id=ID,
    summary="With `written_for` before 0.13: lets a `state rm` that finds nothing succeed.",
    report="",
    versions=EVERY_RELEASE | {"terraform": ">=0.13"},
    commands=("state rm",),
    wanted=lambda settings: settings.written_before(0, 13),
    recover=recover,
)
