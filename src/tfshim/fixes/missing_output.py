"""On a state without outputs, `output NAME` exits 0, with a warning or nothing as the value."""

from tfshim import ask, notes
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, Run, on
from tfshim.output import replacing

ID = "missing-output"


def wrap(call: Call, run: Run) -> Result:
    result = run((call := call.repeatable())._replace(show=(held := replacing.Withheld())))
    printed = bytes(held.kept)
    # A value can be empty too, or read like the warning.
    doubtful = not result.status and (not printed.strip() or b"No outputs found" in printed)
    if not (doubtful and _has_no_outputs(call)):
        return result.with_output(printed)
    notes.write(notes.STDERR, printed)
    name = call.invocation.operands[0]
    return result.with_note(ID, f"there is no output {name!r}: the state has none. Apply first.")


def _has_no_outputs(call: Call) -> bool:
    flags = [*ask.users_flags(call, "-state"), *ask.early_variables(call)]
    listed = ask.ask(call, "output", "-json", *flags)
    return not listed.status and listed.stdout.split()[-1:] == [b"{}"]


FIX = Fix(
    id=ID,
    kind=HINTS,
    summary="Keeps the warning of a state without outputs out of the value that a script captures.",
    report="https://github.com/hashicorp/terraform/issues/26991",
    versions=EVERY_RELEASE | {"terraform": ">=0.12.14"},
    commands=on("output"),
    when=lambda call: len(call.invocation.operands) == 1 and not call.invocation.enabled("-json"),
    wrap=wrap,
)
