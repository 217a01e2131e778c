"""Old scripts capture `output NAME` as a bare value, and expect a missing output to fail.

From 0.14 on, strings are quoted. From 0.12 on, `-json NAME` has no envelope, and from 0.12.14
a state without outputs gives a warning and exit status 0.
"""

import json
import re

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.invocation.parse import VARIABLE_FLAGS
from tfshim.terraform import config, old_outputs
from tfshim.terraform.ask import ask, kept
from tfshim.terraform.call import Call
from tfshim.terraform.call import run as run_as_it_is
from tfshim.terraform.streams import Result

ID = "legacy-output"
_FLAGS = ("-json", "-no-color", "-state", *VARIABLE_FLAGS)


def when(call: Call) -> bool:
    invocation, before = call.invocation, call.settings.written_before
    if len(invocation.operands) != 1 or invocation.without(*_FLAGS).flags:
        return False
    if invocation.enabled("-json"):
        return before(0, 12)
    return before(0, 12, 14) or call.binary.since("0.14")


def _truth(call: Call, name: str) -> tuple[str, str]:
    """0.11 made "0" and "1" of a bool that was written in the configuration."""
    block = config.root(call, "output").find("output", name)
    source = block.attributes["value"].source if block and "value" in block.attributes else ""
    written = re.fullmatch(r'true|false|(?:"\$\{)?var\.[\w-]+(?:\}")?', source)
    return ("0", "1") if written else ("false", "true")


def run(call: Call) -> Result:
    (name,), before = call.invocation.operands, call.settings.written_before
    shown = ask(call, "output", "-json", *kept(call, "-state", *VARIABLE_FLAGS))
    if shown.status or b"{" not in shown.stdout:
        return run_as_it_is(call)
    exact = json.JSONDecoder(parse_int=old_outputs.Number, parse_float=old_outputs.Number)
    outputs, _ = exact.raw_decode(shown.stdout[shown.stdout.find(b"\n{") + 1 :].decode())
    if name not in outputs:
        notes.note(ID, f"the state has no output {name!r}. Apply first, or correct the name.")
        return Result(int(bool(outputs) or before(0, 12, 14)))
    value = outputs[name]["value"]
    if not before(0, 12):
        text = old_outputs.as_of_0_13(value)
    elif call.invocation.enabled("-json"):
        text = old_outputs.envelope(
            old_outputs.stringly(value, _truth(call, name)), outputs[name]["sensitive"]
        )
    else:
        text = old_outputs.as_of_0_11(old_outputs.stringly(value, _truth(call, name)))
    notes.note(ID, f"printed {name} as Terraform {call.settings.written_for} did")
    notes.write(notes.STDOUT, text.encode() + b"\n")
    return Result(0)


FIX = Fix(
    id=ID,
    summary="With `written_for` before 0.14: prints `output NAME` as that release did.",
    report="https://github.com/hashicorp/terraform/issues/26831",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=("output",),
    wanted=lambda settings: settings.written_before(0, 14),
    when=when,
    run=run,
)
