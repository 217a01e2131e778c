"""Old scripts capture `output NAME` as a bare value, and expect a missing output to fail.

From 0.14 on, strings are quoted. From 0.12 on, `-json NAME` has no envelope, and from 0.12.14
a state without outputs gives a warning and exit status 0.
"""

import json
import re
import textwrap
from typing import Any

from tfshim import notes
from tfshim.capabilities import HCL2, NO_OUTPUTS_IS_A_WARNING, QUOTED_OUTPUT
from tfshim.configuration import config
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Result, Run, on
from tfshim.invocation.parse import VARIABLE_FLAGS
from tfshim.process.ask import ask, users_flags

ID = "legacy-output"
_FLAGS = ("-json", "-no-color", "-state", *VARIABLE_FLAGS)


def when(call: Call) -> bool:
    invocation, predate = call.invocation, call.settings.scripts_predate
    if len(invocation.operands) != 1 or invocation.without(*_FLAGS).flags:
        return False
    if invocation.enabled("-json"):
        return predate(HCL2)
    return predate(NO_OUTPUTS_IS_A_WARNING) or call.binary.has(QUOTED_OUTPUT)


def _truth(call: Call, name: str) -> tuple[str, str]:
    """0.11 made "0" and "1" of a bool that was written in the configuration."""
    block = config.root(call, "output").find("output", name)
    source = block.attributes["value"].source if block and "value" in block.attributes else ""
    written = re.fullmatch(r'true|false|(?:"\$\{)?var\.[\w-]+(?:\}")?', source)
    return ("0", "1") if written else ("false", "true")


def wrap(call: Call, run: Run) -> Result:
    (name,), predate = call.invocation.operands, call.settings.scripts_predate
    shown = ask(call, "output", "-json", *users_flags(call, "-state", *VARIABLE_FLAGS))
    if shown.status or b"{" not in shown.stdout:
        return run(call)
    exact = json.JSONDecoder(parse_int=Number, parse_float=Number)
    outputs, _ = exact.raw_decode(shown.stdout[shown.stdout.find(b"\n{") + 1 :].decode())
    if name not in outputs:
        notes.note(ID, f"the state has no output {name!r}. Apply first, or correct the name.")
        return Result(int(bool(outputs) or predate(NO_OUTPUTS_IS_A_WARNING)))
    value = outputs[name]["value"]
    if not predate(HCL2):
        text = as_of_0_13(value)
    elif call.invocation.enabled("-json"):
        text = envelope(stringly(value, _truth(call, name)), outputs[name]["sensitive"])
    else:
        text = as_of_0_11(stringly(value, _truth(call, name)))
    done = Result(0).with_note(ID, f"printed {name} as Terraform {call.settings.written_for} did")
    return done.with_output(text.encode() + b"\n")


class Number(str):
    """A number with the digits that Terraform gave it."""


def as_of_0_13(value: Any, nested: bool = False) -> str:
    if isinstance(value, list | dict):
        if isinstance(value, list):
            ends, lines = "[]", [as_of_0_13(item, True) + "," for item in value]
        else:
            ends = "{}"
            lines = [f"{as_of_0_13(k, True)} = {as_of_0_13(value[k], True)}" for k in sorted(value)]
        body = "".join(textwrap.indent(line, "  ") + "\n" for line in lines)
        return ends[0] + ("\n" + body if body else "") + ends[1]
    if isinstance(value, Number) or (isinstance(value, str) and not nested):
        return value
    return json.dumps(value, ensure_ascii=False)


def stringly(value: Any, truth: tuple[str, str]) -> Any:
    """0.11 had only strings, lists and maps. `truth` spells false and true."""
    if isinstance(value, list):
        return [stringly(item, truth) for item in value]
    if isinstance(value, dict):
        return {key: stringly(value[key], truth) for key in sorted(value)}
    return truth[value] if isinstance(value, bool) else str(value or "")


def envelope(value: Any, sensitive: bool) -> str:
    kind = "list" if isinstance(value, list) else "map" if isinstance(value, dict) else "string"
    text = json.dumps(
        {"sensitive": sensitive, "type": kind, "value": value}, indent=4, ensure_ascii=False
    )
    return text.translate({ord(c): f"\\u{ord(c):04x}" for c in "<>&"})  # as Go writes JSON


def as_of_0_11(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(_entries(value))
    return ",\n".join(map(_item, value)) if isinstance(value, list) else str(value)


def _item(value: Any) -> str:
    if isinstance(value, str):
        return value
    ends, lines = ("{}", _entries(value)) if isinstance(value, dict) else ("[]", map(_go, value))
    return ends[0] + ",".join(f"\n    {line}" for line in lines) + "\n" + ends[1]


def _entries(value: dict[str, Any]) -> list[str]:
    return [f"{key} = {_go(item)}" for key, item in value.items()]


def _go(value: Any) -> str:
    if isinstance(value, dict):
        return "map[" + " ".join(f"{key}:{_go(item)}" for key, item in value.items()) + "]"
    return "[" + " ".join(map(_go, value)) + "]" if isinstance(value, list) else str(value)


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="With `written_for` before 0.14: prints `output NAME` as that release did.",
    report="https://github.com/hashicorp/terraform/issues/26831",
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.14"},
    commands=on("output"),
    when=when,
    wrap=wrap,
)
