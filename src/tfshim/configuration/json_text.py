"""Read and edit the strings of a `.tf.json` file, and keep its layout."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from tfshim.configuration import syntax
from tfshim.libraries import tree_sitter

Keys = tuple[str, ...]  # those that lead to a string
_OPENING, _CLOSING = "x = <<END_OF_THE_JSON_STRING\n", "\nEND_OF_THE_JSON_STRING\n"


def strings(text: str) -> Iterator[tuple[Keys, str, tuple[int, int]]]:
    """Each string in a JSON text, with the keys that lead to it and its span."""

    def in_order(value: Any, keys: Keys) -> Iterator[Keys]:
        if isinstance(value, str):
            yield keys
        for item in value if isinstance(value, list) else ():
            yield from in_order(item, keys)
        for key, item in value if isinstance(value, tuple) else ():
            yield keys
            yield from in_order(item, (*keys, key))

    try:
        places = list(in_order(json.loads(text, object_pairs_hook=tuple), ()))
    except (ValueError, RecursionError):
        return  # Terraform will say what is wrong with it
    decoder, end = json.JSONDecoder(), 0
    for keys in places:
        value, end = decoder.raw_decode(text, start := text.index('"', end))
        yield keys, value, (start, end)


def changed(text: str, change: Callable[[Keys, str], str]) -> str:
    pieces, done = [], 0
    for keys, value, (start, end) in strings(text):
        if (new := change(keys, value)) != value:
            pieces += [text[done:start], json.dumps(new)]
            done = end
    return "".join([*pieces, text[done:]])


def is_template(keys: Keys, value: str) -> bool:
    """Terraform takes its own settings, descriptions and a variable's default as they are."""
    literal = keys[:1] == ("terraform",) or (
        keys[:1] in (("variable",), ("output",)) and keys[2:3] in (("default",), ("description",))
    )
    return ("${" in value or "%{" in value) and not literal and keys[-1:] != ("//",)


def parse_template(value: str) -> "tree_sitter.Node":
    return syntax.parse(_OPENING + value + _CLOSING)


def edited_template(value: str, edits: list[syntax.Edit]) -> str:
    """The spans are those of `parse_template`."""
    return syntax.replaced(_OPENING + value + _CLOSING, edits)[len(_OPENING) : -len(_CLOSING)]
