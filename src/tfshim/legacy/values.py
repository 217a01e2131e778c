"""Values as old releases printed them."""

import json
import textwrap
from typing import Any

from tfshim.errors import ShimError

HIDDEN = "<sensitive>"


class Number(str):
    """A number with the digits that Terraform gave it."""


EXACT = json.JSONDecoder(parse_int=Number, parse_float=Number)


def decoded(printed: bytes) -> Any:
    """The JSON in what Terraform printed, which warnings may come before and after."""
    start = 0 if printed.startswith(b"{") else printed.find(b"\n{") + 1
    try:
        return EXACT.raw_decode(printed[start:].decode())[0]
    except (ValueError, RecursionError):
        raise ShimError(
            "Terraform's JSON did not arrive whole. Does a wrapper change it?"
        ) from None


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


def stringly(value: Any, truth: tuple[str, str] = ("false", "true")) -> Any:
    """0.11 had only strings, lists and maps. `truth` spells false and true."""
    if isinstance(value, list):
        return [stringly(item, truth) for item in value]
    if isinstance(value, dict):
        return {key: stringly(value[key], truth) for key in sorted(value)}
    return truth[value] if isinstance(value, bool) else str(value or "")


def envelope(value: Any, sensitive: bool) -> dict[str, Any]:
    kind = "list" if isinstance(value, list) else "map" if isinstance(value, dict) else "string"
    return {"sensitive": sensitive, "type": kind, "value": value}


def as_json(document: Any) -> str:
    text = json.dumps(document, indent=4, ensure_ascii=False)
    return text.translate({ord(c): f"\\u{ord(c):04x}" for c in "<>&"})  # as Go writes JSON


def as_of_0_11(value: Any) -> str:
    """As `output NAME` printed it."""
    if isinstance(value, dict):
        return "\n".join(_entries(value))
    return ",\n".join(_item(item, "") for item in value) if isinstance(value, list) else str(value)


def named_as_of_0_11(value: Any) -> str:
    """As it stood after `NAME = `."""
    if isinstance(value, dict):
        return "{" + "".join(f"\n  {entry}" for entry in _entries(value)) + "\n" * bool(value) + "}"
    if isinstance(value, list):
        items = ",".join("\n" + _item(item, "    ") for item in value)
        return "[" + items + "\n" * bool(value) + "]"
    return str(value)


def _item(value: Any, indent: str) -> str:
    if isinstance(value, str):
        return indent + value
    ends, lines = ("{}", _entries(value)) if isinstance(value, dict) else ("[]", map(_go, value))
    inner = ",".join(f"\n{indent}    {line}" for line in lines)
    return f"{indent}{ends[0]}{inner}\n{indent}{ends[1]}"


def _entries(value: dict[str, Any]) -> list[str]:
    return [f"{key} = {_go(item)}" for key, item in value.items()]


def _go(value: Any) -> str:
    if isinstance(value, dict):
        return "map[" + " ".join(f"{key}:{_go(item)}" for key, item in value.items()) + "]"
    return "[" + " ".join(map(_go, value)) + "]" if isinstance(value, list) else str(value)
