"""Edit a root module's file so that it means the same in another directory."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from tfshim.configuration import syntax
from tfshim.invocation import address
from tfshim.libraries import tree_sitter

Edit = tuple[int, int, str]
MODULE_BLOCK = r"module(?!\.)(?<!\.module)"  # a file without this word calls no module
_OWN_DIRECTORY = ("module", "root")
_OPENING, _CLOSING = "x = <<END_OF_THE_JSON_STRING\n", "\nEND_OF_THE_JSON_STRING\n"


class Unclear(Exception):
    """There is no exact edit. The text says why, and follows the file's name in a sentence."""


class Unparsed(Unclear):
    def __init__(self) -> None:
        super().__init__("has syntax that tfshim cannot read")


def relocated(name: str, text: str, directory: str) -> str:
    """The file as it must read where its own directory is called `directory`. No line moves."""
    if name.endswith(".json"):
        return _relocated_json(text, directory)
    if not re.search(rf"path\b|{MODULE_BLOCK}", text):  # most files need not be parsed
        return text
    tree = _parsed(text)
    return syntax.replaced(text, [*_path_edits(tree, directory), *_source_edits(tree, directory)])


def trees(name: str, text: str) -> list["tree_sitter.Node"]:
    """All that Terraform evaluates in a file: the file itself, or each template in its JSON."""
    if not name.endswith(".json"):
        return [syntax.parse(text)]
    strings = (value for keys, value, _ in _strings(text) if _is_template(keys, value))
    return [syntax.parse(_OPENING + value + _CLOSING) for value in strings]


def paths(tree: "tree_sitter.Node") -> Iterator[tuple[str, int, int]]:
    """The name and the span of each `path.NAME`."""
    # In `[for path in paths : path.root]` the word names an element.
    shadowed = [
        range(head.end_byte, head.parent.end_byte)
        for kind in ("for_intro", "template_for_start")
        for head in syntax.find(tree, kind)
        if head.parent and any(child.text == b"path" for child in _identifiers(head))
    ]
    for variable in syntax.find(tree, "variable_expr"):
        step = variable.next_named_sibling if variable.text == b"path" else None
        while step and step.type == "comment":
            step = step.next_named_sibling
        if step and step.type == "get_attr" and not any(step.start_byte in s for s in shadowed):
            yield syntax.text_of(step.children[-1]), variable.start_byte, step.end_byte


def _identifiers(node: "tree_sitter.Node") -> Iterator["tree_sitter.Node"]:
    return (child for child in node.children if child.type == "identifier")


def _parsed(text: str) -> "tree_sitter.Node":
    if (tree := syntax.parse(text)).has_error:
        raise Unparsed
    return tree


def _path_edits(tree: "tree_sitter.Node", directory: str) -> list[Edit]:
    literal = address.quote(directory)
    return [(start, end, literal) for name, start, end in paths(tree) if name in _OWN_DIRECTORY]


def _source_edits(tree: "tree_sitter.Node", directory: str) -> Iterator[Edit]:
    blocks = (block for body in tree.children for block in body.children if block.type == "block")
    calls = (block for block in blocks if block.children[0].text == b"module")
    for attribute in (item for call in calls for body in call.children for item in body.children):
        if attribute.type == "attribute" and attribute.children[0].text == b"source":
            value = attribute.children[-1]
            new = _moved(syntax.plain_text(syntax.text_of(value)), directory)
            yield value.start_byte, value.end_byte, address.quote(new)


def _moved(origin: str | None, directory: str) -> str:
    if origin is None:
        raise Unclear("has a module whose source is not a plain string")
    if not origin.startswith(("./", "../", ".\\", "..\\")):
        return origin
    path = posixpath.normpath(posixpath.join(directory, origin.replace("\\", "/")))
    return path if path.startswith("../") else f"./{path}"


def _relocated_json(text: str, directory: str) -> str:
    pieces, done = [], 0
    for keys, value, (start, end) in _strings(text):
        new = value
        if len(keys) == 3 and (keys[0], keys[2]) == ("module", "source"):
            new = _moved(None if "${" in value else value, directory)
        elif _is_template(keys, value) and "path" in value:
            edits = _path_edits(_parsed(heredoc := _OPENING + value + _CLOSING), directory)
            new = syntax.replaced(heredoc, edits)[len(_OPENING) : -len(_CLOSING)]
        if new != value:
            pieces += [text[done:start], json.dumps(new)]
            done = end
    return "".join([*pieces, text[done:]])


def _is_template(keys: tuple[str, ...], value: str) -> bool:
    """Terraform takes its own settings, descriptions and a variable's default as they are."""
    literal = keys[:1] == ("terraform",) or (
        keys[:1] in (("variable",), ("output",)) and keys[2:3] in (("default",), ("description",))
    )
    return ("${" in value or "%{" in value) and not literal and keys[-1:] != ("//",)


def _strings(text: str) -> Iterator[tuple[tuple[str, ...], str, tuple[int, int]]]:
    """Each string in a JSON text, with the keys that lead to it and its span."""

    def in_order(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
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
