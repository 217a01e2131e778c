"""Old scripts capture outputs as bare values, and expect a missing output to fail.

From 0.14 on, strings are quoted, also at the end of an apply. From 0.12 on, `-json` has other
types and `-json NAME` prints the value alone, and from 0.12.14 a state without outputs gives exit
status 0.
"""

import re

from tfshim.ask import ask, users_flags
from tfshim.capabilities import HCL2, NO_OUTPUTS_IS_A_WARNING, QUOTED_OUTPUT
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Result, Run, on
from tfshim.invocation.parse import VARIABLE_FLAGS
from tfshim.legacy import outputs, values
from tfshim.libraries import psutil
from tfshim.output import streams
from tfshim.process import step_outputs
from tfshim.state import stores

ID = "legacy-output"
_FLAGS = ("-json", "-no-color", "-state", *VARIABLE_FLAGS)


def when(call: Call) -> bool:
    invocation, predate = call.invocation, call.settings.scripts_predate
    other_layout = predate(HCL2) or call.binary.has(QUOTED_OUTPUT)
    if invocation.command != "output":
        return other_layout and not invocation.enabled("-json")
    if len(invocation.operands) > 1 or invocation.without(*_FLAGS).flags:
        return False
    if invocation.enabled("-json"):
        return predate(HCL2) and bool(invocation.operands or not _asked_by_terragrunt())
    return other_layout or predate(NO_OUTPUTS_IS_A_WARNING)


def _asked_by_terragrunt() -> bool:
    """It reads a dependency with `output -json`, and takes only today's types."""
    return any("terragrunt" in parent.name() for parent in psutil.Process().parents())


def _stored(call: Call, *flags: str) -> "outputs.Outputs | None":
    shown = ask(call, "output", "-json", *flags)
    return None if shown.status or b"{" not in shown.stdout else values.decoded(shown.stdout)


def wrap(call: Call, run: Run) -> Result:
    if call.invocation.command != "output":
        return _with_the_ending_redone(call, run)
    if (stored := _stored(call, *users_flags(call, "-state", *VARIABLE_FLAGS))) is None:
        return run(call)
    return step_outputs.answered_by_the_shim(call, _printed(call, stored))


def _printed(call: Call, stored: "outputs.Outputs") -> Result:
    name, as_json = "".join(call.invocation.operands), call.invocation.enabled("-json")
    # `-json` took a state with no outputs, but not the lack of a state.
    empty = not stored and not (as_json and stores.source(call).read().data)
    if (name not in stored) if name else empty:
        missing = f"output {name!r}. Apply first, or correct the name" if name else "outputs"
        failed = bool(stored) or call.settings.scripts_predate(NO_OUTPUTS_IS_A_WARNING)
        return Result(int(failed)).with_note(ID, f"the state has no {missing}.")
    said = f"printed {name or 'the outputs'} as Terraform {call.settings.written_for} did"
    if as_json:
        each = {
            key: values.envelope(outputs.value(call, stored, key), stored[key]["sensitive"])
            for key in sorted(stored)
        }
        text = values.as_json(each[name] if name else each)
    elif name:
        layout = values.as_of_0_11 if call.settings.scripts_predate(HCL2) else values.as_of_0_13
        text = layout(outputs.value(call, stored, name))
    else:
        text = outputs.listed(call, stored)
        if call.settings.scripts_predate(HCL2):
            said += outputs.but_for(outputs.sensitive(stored), "`output NAME`")
    return Result(0).with_note(ID, said).with_output(text.encode() + b"\n")


class _HoldOutputs:
    """Shows stdout up to the heading of the outputs, and holds the rest back."""

    def __init__(self) -> None:
        self.held: bytearray | None = None
        self._recent = b"\n"

    def __call__(self, data: bytes) -> bytes:
        if self.held is not None:
            self.held += data
            return b""
        _, heading, rest = (self._recent + data).partition(b"\nOutputs:\n\n")
        self._recent = (self._recent + data)[-10:]
        self.held = bytearray(rest) if heading else None
        return data[: len(data) - len(rest)]


def _with_the_ending_redone(call: Call, run: Run) -> Result:
    ending = _HoldOutputs()
    result = run(call._replace(show=streams.chained(call.show, ending) if call.show else ending))
    if ending.held is None:
        return result
    as_printed = result.with_output(bytes(ending.held))
    if result.status or result.interrupted:
        return as_printed
    try:
        stored = _stored(call, *stores.destination(call).flags)
    except ShimError:
        stored = None
    if not stored:
        return as_printed.with_note(ID, "cannot read the outputs, so they are in today's layout")
    reset = re.match(streams.COLOUR, ending.held)
    # A reset before the first name would hide it from `grep ^NAME`.
    text = outputs.listed(call, stored).encode() + (reset[0] if reset else b"") + b"\n"
    warnings = re.search(rb"(?ms)^%b(\xe2\x95\xb7|Warning: ).*" % streams.COLOUR, ending.held)
    done = result.with_output(text + (warnings[0] if warnings else b""))
    return done.with_note(ID, f"printed the outputs as Terraform {call.settings.written_for} did")


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="With `written_for` before 0.14: prints outputs as that release did.",
    report="https://github.com/hashicorp/terraform/issues/26831",
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.14"},
    commands=on("output", "apply", "refresh"),
    when=when,
    wrap=wrap,
)
