"""What `0.12upgrade` leaves wrong or undecided, where 0.11's meaning is certain. It is pure."""

import os
from collections import defaultdict
from collections.abc import Iterator

from tfshim.configuration import syntax
from tfshim.configuration.syntax import Edit, text_of
from tfshim.upgrade import nodes
from tfshim.upgrade.nodes import Node, Texts, replacing

MARK = "TF-UPGRADE-TODO"
_GIVING_LISTS = """chunklist coalescelist compact concat distinct flatten formatlist keys matchkeys
slice sort split values""".split()  # noqa: SIM905
_NO_VALUES = ("depends_on", "ignore_changes")


def module(before: Texts, after: Texts) -> Texts:
    """One module's files, as the tool got them and as it left them."""
    trees = {path: syntax.parse(text) for path, text in after.items() if path.endswith(".tf")}
    lists = set()
    for block in (block for tree in trees.values() for block in nodes.blocks(tree, "variable")):
        given = nodes.attributes(block)
        if text_of(given.get("type") or given.get("default") or block).startswith(("list", "[")):
            lists.add(f"var.{nodes.heading(block)[-1]}")
    mended = dict(after)
    for path, tree in trees.items():
        # The tool writes list(x) as [x] too, and that one was a list in a list.
        old = _assignments(syntax.parse(before.get(path, "")))
        calling = (a for a in old if nodes.calls(a, "list") and text_of(a.children[-1])[0] == '"')
        spared = {*_NO_VALUES, *map(_name, calling)}
        edits = _local_sources(tree, os.path.dirname(path))
        for attribute in _assignments(tree):
            holders = (
                n for n in nodes.ancestors(attribute) if n.type in ("attribute", "object_elem")
            )
            if spared.isdisjoint(map(_name, (attribute, *holders))):
                edits += _spliced(attribute.children[-1], lists)
        mended[path] = nodes.edited(after[path], edits + _answered_marks(tree, edits))
    return mended


def _assignments(tree: Node) -> list[Node]:
    return [*syntax.find(tree, "attribute"), *syntax.find(tree, "object_elem")]


def _name(assignment: Node) -> str:
    return text_of(assignment.children[0]).strip('"')


def _local_sources(tree: Node, folder: str) -> list[Edit]:
    """0.11 took `modules/x` for a path. With three parts it was an address in the registry."""
    given = (nodes.attributes(block).get("source") for block in nodes.blocks(tree, "module"))
    return [
        (value.start_byte + 1, value.start_byte + 1, "./")
        for value in given
        if value and (path := text_of(value).strip('"'))[:1].isalnum() and path.count("/") != 2
        if os.path.isdir(os.path.join(folder, path))
    ]


def _spliced(value: Node, lists: set[str]) -> list[Edit]:
    """In 0.11, a list that stood in brackets gave its elements."""
    items = (
        syntax.parts(nodes.inner(value), "expression") if nodes.inner(value).type == "tuple" else []
    )

    def is_list(item: Node) -> bool:
        whole = nodes.inner(item)
        called = whole.type == "function_call" and text_of(whole.children[0]) in _GIVING_LISTS
        splat = syntax.parts(item, "splat") and not text_of(item).endswith("]")
        return called or bool(splat) or text_of(item) in lists

    def may_be_list(item: Node) -> bool:
        """`flatten` is right for a string too, so a wrong guess costs only the word."""
        plain = all(child.type in ("variable_expr", "get_attr") for child in item.children)
        opaque = text_of(item).startswith(("module.", "local.", "data.terraform_remote_state."))
        plural = text_of(item).endswith("s") and not text_of(item).startswith("var.")
        return plain and (opaque or plural)

    if len(items) == 1 and is_list(items[0]) and not syntax.find(value, "comment"):
        return [
            (value.start_byte, items[0].start_byte, ""),
            (items[0].end_byte, value.end_byte, ""),
        ]
    if any(is_list(item) or may_be_list(item) for item in items):
        return [
            (value.start_byte, value.start_byte, "flatten("),
            (value.end_byte, value.end_byte, ")"),
        ]
    return []


def _answered_marks(tree: Node, edits: list[Edit]) -> list[Edit]:
    """The tool's comment above an attribute that is now mended goes."""
    comments = {comment.start_point[0]: comment for comment in syntax.find(tree, "comment")}
    starts, found = {start for start, _, _ in edits}, []
    for attribute in syntax.find(tree, "attribute"):
        value, row = attribute.children[-1], attribute.start_point[0]
        if starts.isdisjoint((value.start_byte, value.start_byte + 1)):
            continue
        while (row := row - 1) in comments:
            if MARK in text_of(mark := comments[row]):
                found.append((mark.start_byte, attribute.start_byte, ""))
                break
    return found


def types(texts: Texts, folders: list[str], converted: list[str], variables: list[str]) -> Texts:
    """The tool takes every list and map for one of strings. Not so where it holds more."""
    nested = defaultdict[str, set[str]](set)  # the variables of each module
    for given in (nodes.attributes(syntax.parse(texts[path])) for path in variables):
        nested[folders[0]] |= {name for name, value in given.items() if _is_nested(value)}
    edits = defaultdict[str, list[Edit]](list)
    for folder in folders:  # a module comes after the first that calls it
        nested[folder].update(_indexed_twice(texts, folder))
        for path, block in nodes.spots(texts, folder, "variable"):
            name = nodes.heading(block)[-1]
            kind, default = map(nodes.attributes(block).get, ("type", "default"))
            if default and _is_nested(default):
                nested[folder].add(name)
            if kind and "(string)" in text_of(kind) and name in nested[folder]:
                edits[path] += [replacing(kind, "any")] * (folder in converted)
        called = nodes.local_modules(texts, folder)
        for _, block in nodes.spots(texts, folder, "module"):
            for name, value in nodes.attributes(block).items():
                if _is_nested(value) or text_of(value).removeprefix("var.") in nested[folder]:
                    nested[called.get(nodes.heading(block)[-1], "")].add(name)
    return texts | {path: nodes.edited(texts[path], own) for path, own in edits.items()}


def _indexed_twice(texts: Texts, folder: str) -> Iterator[str]:
    """The variables that are used as in `var.users[0]["name"]` or `lookup(var.users[0], …)`."""
    for text in (t for path, t in nodes.in_folder(texts, folder).items() if path.endswith(".tf")):
        tree = syntax.parse(text)
        maps = [
            first for call in nodes.calls(tree, "lookup") for first in syntax.arguments(call)[:1]
        ]
        for names, steps in nodes.references(tree):
            index = steps[-1].next_sibling
            if names[0] == "var" and names[1:] and index and index.type == "index":
                again = index.next_sibling and index.next_sibling.type in ("index", "get_attr")
                yield from [names[1]] * bool(again or index.parent in maps)


def _is_nested(value: Node) -> bool:
    outer = syntax.find(value, "collection_value")
    return any(len(syntax.find(collection, "collection_value")) > 1 for collection in outer)
