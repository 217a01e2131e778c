"""One output's value, as releases before 0.14 printed it."""

import json
import textwrap
from typing import Any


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
