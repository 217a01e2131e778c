"""Finding one's way in the syntax trees of a configuration that is held as text."""

import functools
import os
from collections.abc import Iterator

from tree_sitter import Node as Node

from tfshim.configuration import config, syntax
from tfshim.configuration.syntax import Edit, members, parts, text_of
from tfshim.records import NamedTuple

Texts = dict[str, str]  # by the path of each file


class Spot(NamedTuple):
    path: str
    node: Node

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1


def replacing(node: Node, new: str) -> Edit:
    return node.start_byte, node.end_byte, new


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def inner(node: Node) -> Node:
    """What an expression is, without the layers that only wrap it."""
    while node.named_child_count == node.child_count == 1 and node.type != "variable_expr":
        node = node.children[0]
    return node


def heading(block: Node) -> tuple[str, ...]:
    """A block's kind and labels."""
    words = (child for child in block.children if child.type in ("identifier", "string_lit"))
    return tuple(text_of(word).strip('"') for word in words)


def blocks(node: Node, *start: str) -> list[Node]:
    return [block for block in members(node, "block") if heading(block)[: len(start)] == start]


def attributes(node: Node) -> dict[str, Node]:
    """The expressions in a block or an object, by name."""
    pairs = [*members(node, "attribute"), *parts(inner(node), "object_elem")]
    return {text_of(pair.children[0]).strip('"'): pair.children[-1] for pair in pairs}


def calls(node: Node, *names: str) -> list[Node]:
    return [c for c in syntax.find(node, "function_call") if text_of(c.children[0]) in names]


def references(node: Node) -> Iterator[tuple[tuple[str, ...], list[Node]]]:
    """Each reference such as `var.a.b`: its names, and a node for each."""
    for first in syntax.find(node, "variable_expr"):
        steps = [first]
        while (step := steps[-1].next_sibling) and step.type == "get_attr":
            steps.append(step)
        yield tuple(text_of(step).lstrip(".") for step in steps), steps


def in_folder(texts: Texts, folder: str) -> Texts:
    """A module's configuration files."""
    own = (path for path in texts if path.startswith(folder) and os.path.dirname(path) == folder)
    return {path: texts[path] for path in own if path.endswith(config.SUFFIXES)}


def declared(texts: Texts, folder: str) -> list[syntax.Block]:
    """A module's blocks in either syntax, overrides last."""
    own = in_folder(texts, folder).items()
    return [block for path, text in own for block in _declared(text, path.endswith(".json"))]


@functools.cache
def _declared(text: str, is_json: bool) -> list[syntax.Block]:
    try:
        return (syntax.read_json if is_json else syntax.read_hcl)(text)[0]
    except (ValueError, RecursionError):
        return []  # Terraform names the place


def spots(texts: Texts, folder: str, *start: str) -> list[Spot]:
    """A module's blocks in the native syntax whose heading starts so, overrides last."""
    own = in_folder(texts, folder).items()
    native = ((path, text) for path, text in own if not path.endswith(".json"))
    return [Spot(path, block) for path, text in native for block in _index(text).get(start, ())]


@functools.cache
def _index(text: str) -> dict[tuple[str, ...], list[Node]]:
    found: dict[tuple[str, ...], list[Node]] = {}
    for block in members(syntax.parse(text), "block"):
        for size in range(len(words := heading(block))):
            found.setdefault(words[: size + 1], []).append(block)
    return found


def local_modules(texts: Texts, folder: str) -> dict[str, str]:
    """The directories of the modules that this one calls by their paths, by name."""
    modules = (block for block in declared(texts, folder) if block.kind == "module")
    sources = {
        ".".join(block.labels): (block.text("source") or "").replace("\\", "/")
        for block in modules
        if "source" in block.attributes
    }
    return {
        name: os.path.realpath(os.path.normpath(os.path.join(folder, given)))
        for name, given in sources.items()
        if given.startswith(("./", "../")) or given in (".", "..")
    }


def edited(text: str, edits: list[Edit]) -> str:
    """New lines end as the file's own do."""
    ending = "\r\n" if "\r\n" in text else "\n"
    return syntax.replaced(text, ((a, b, new.replace("\n", ending)) for a, b, new in edits))
