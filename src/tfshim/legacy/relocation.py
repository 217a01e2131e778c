"""Edit a root module's file so that it means the same in another directory."""

import posixpath
import re
from collections.abc import Iterator

from tfshim.configuration import json_text, syntax
from tfshim.configuration.syntax import Edit
from tfshim.invocation import address
from tfshim.libraries import tree_sitter

MODULE_BLOCK = r"module(?!\.)(?<!\.module)"  # a file without this word calls no module
_OWN_DIRECTORY = ("module", "root")


class Unclear(Exception):
    """There is no exact edit. The text says why, and follows the file's name in a sentence."""


class Unparsed(Unclear):
    def __init__(self) -> None:
        super().__init__("has syntax that tfshim cannot read")


def relocated(name: str, text: str, directory: str) -> str:
    """The file as it must read where its own directory is called `directory`. No line moves."""
    if name.endswith(".json"):
        return json_text.changed(
            text, lambda keys, value: _relocated_string(keys, value, directory)
        )
    if not re.search(rf"path\b|{MODULE_BLOCK}", text):  # most files need not be parsed
        return text
    tree = _sound(syntax.parse(text))
    return syntax.replaced(text, [*_path_edits(tree, directory), *_source_edits(tree, directory)])


def trees(name: str, text: str) -> list["tree_sitter.Node"]:
    """All that Terraform evaluates in a file: the file itself, or each template in its JSON."""
    if not name.endswith(".json"):
        return [syntax.parse(text)]
    strings = (s for keys, s, _ in json_text.strings(text) if json_text.is_template(keys, s))
    return list(map(json_text.parse_template, strings))


def paths(tree: "tree_sitter.Node") -> Iterator[tuple[str, int, int]]:
    """The name and the span of each `path.NAME`."""
    # In `[for path in paths : path.root]` the word names an element.
    shadowed = [
        range(head.end_byte, head.parent.end_byte)
        for kind in ("for_intro", "template_for_start")
        for head in syntax.find(tree, kind)
        if head.parent and any(child.text == b"path" for child in syntax.parts(head, "identifier"))
    ]
    for variable in syntax.find(tree, "variable_expr"):
        step = variable.next_named_sibling if variable.text == b"path" else None
        while step and step.type == "comment":
            step = step.next_named_sibling
        if step and step.type == "get_attr" and not any(step.start_byte in s for s in shadowed):
            yield syntax.text_of(step.children[-1]), variable.start_byte, step.end_byte


def _sound(tree: "tree_sitter.Node") -> "tree_sitter.Node":
    if tree.has_error:
        raise Unparsed
    return tree


def _path_edits(tree: "tree_sitter.Node", directory: str) -> list[Edit]:
    literal = address.quote(directory)
    return [(start, end, literal) for name, start, end in paths(tree) if name in _OWN_DIRECTORY]


def _source_edits(tree: "tree_sitter.Node", directory: str) -> Iterator[Edit]:
    calls = (b for b in syntax.members(tree, "block") if b.children[0].text == b"module")
    for attribute in (item for call in calls for item in syntax.members(call, "attribute")):
        if attribute.children[0].text == b"source":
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


def _relocated_string(keys: json_text.Keys, value: str, directory: str) -> str:
    if len(keys) == 3 and (keys[0], keys[2]) == ("module", "source"):
        return _moved(None if "${" in value else value, directory)
    if json_text.is_template(keys, value) and "path" in value:
        tree = _sound(json_text.parse_template(value))
        return json_text.edited_template(value, _path_edits(tree, directory))
    return value
