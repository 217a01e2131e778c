"""Up to 0.12, removing what is not in state succeeded, so such scripts could run twice."""

from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Result, Run, on

ID = "legacy-state-rm"


def wrap(call: Call, run: Run) -> Result:
    result = run(call)
    if not result.sole_cause("No matching objects found"):
        return result
    done = Result(0).with_note(
        ID, "there was nothing to remove, which the script expects to succeed"
    )
    return done.with_output(b"No matching resource instances found.\n")


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="With `written_for` before 0.13: lets a `state rm` that finds nothing succeed.",
    versions=EVERY_RELEASE | {"terraform": ">=0.13", WRITTEN_FOR: "<0.13"},
    commands=on("state rm"),
    wrap=wrap,
    mends_errors=True,
)
