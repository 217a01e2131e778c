"""The values of variables, read only as far as it takes to merge them as 0.11 did.

A value is a dict for a map, and otherwise its text in HCL, which is passed on as it was written.
"""

import json
from typing import Any, TypeAlias

from tfshim.configuration import syntax
from tfshim.invocation import address
from tfshim.legacy import values
from tfshim.libraries import tree_sitter

Value: TypeAlias = "str | dict[str, Value]"
Values: TypeAlias = "dict[str, Value]"


class Invalid(ValueError):
    """Terraform rejects this too, whereas any other ValueError may be the parser's fault."""


def from_hcl(text: str) -> Values:
    """The assignments in a variable file. ValueError if it has anything else."""
    tree = syntax.parse(text)
    if tree.has_error:
        raise ValueError("not HCL")
    if syntax.members(tree, "block"):
        raise Invalid
    pairs = (member.children for member in syntax.members(tree, "attribute"))
    return {syntax.text_of(pair[0]): _value(pair[-1]) for pair in pairs}


def one_from_hcl(text: str) -> Value:
    (value,) = from_hcl(f"x = {text.strip()}").values()
    return value


def _value(node: "tree_sitter.Node") -> Value:
    inner = node
    while inner.type in ("expression", "collection_value") and inner.child_count == 1:
        inner = inner.children[0]
    if inner.type != "object":
        return syntax.text_of(node)
    pairs = (member.children for member in syntax.parts(inner, "object_elem"))
    return {_key(syntax.text_of(pair[0])): _value(pair[-1]) for pair in pairs}


def _key(source: str) -> str:
    key = syntax.plain_text(source) if source.startswith(('"', "(")) else source
    if key is None:
        raise ValueError("a computed key")
    return key


def from_json(text: str) -> Values:
    try:
        document = _from_json(values.EXACT.decode(text))
    except ValueError:
        raise Invalid from None
    if not isinstance(document, dict):
        raise Invalid
    return document


def _from_json(value: Any) -> Value:
    if isinstance(value, dict):
        return {key: _from_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return "[" + "".join(f"{as_hcl(_from_json(item))}, " for item in value) + "]"
    if isinstance(value, str):
        return str(value) if isinstance(value, values.Number) else address.quote(value)
    return json.dumps(value)


def merged(old: "Value | None", new: Value, deep: bool) -> Value:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {
        key: merged(old.get(key), item, deep) if deep else item for key, item in new.items()
    }


def as_hcl(value: Value) -> str:
    if isinstance(value, str):
        return value
    entries = (f"{address.quote(key)} = {as_hcl(item)}\n" for key, item in value.items())
    return "{\n" + "".join(entries) + "}"
