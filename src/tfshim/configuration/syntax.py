"""The blocks and constants in HCL or JSON text."""

import functools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tfshim.invocation import address
from tfshim.libraries import tree_sitter, tree_sitter_hcl
from tfshim.records import NamedTuple

# JSON does not show where a block's labels end, nor which keys are blocks.
_JSON_LABELS = {"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "provider": 1}
_JSON_NESTED = {"backend": 1, "state_store": 1, "cloud": 0, "encryption": 0, "lifecycle": 0}
_JSON_NESTED |= {"required_providers": 0, "provisioner": 1, "compatible_with": 0}
_USUAL_RESOURCE = (
    r'(?m)^resource "([\w-]+)" "([\w-]+)" \{(?:\r?\n'
    # An indented line that opens a block of the top level means that the layout misleads.
    r"(?:[ \t]++(?!(?:resource|data|module|variable|output|locals|terraform|provider|moved|removed"
    r"|import|check|ephemeral)\b[^=\n]*\{).*+\n|\r?\n)*+)?\}(?:\r?\n)++"
)
_COPIED = ("variable", "locals")  # the blocks at the top whose text is kept
Edit = tuple[int, int, str]  # a span of bytes, and the text to put there


class Expression(NamedTuple):
    source: str
    text: str | None  # its value, if it is a plain string


class Block(NamedTuple):
    kind: str
    labels: tuple[str, ...]
    attributes: dict[str, Expression]
    blocks: tuple["Block", ...] = ()  # one level only
    source: str = ""  # of a nested or copied block: HCL, or its body as JSON

    def text(self, name: str) -> str | None:
        return self.attributes[name].text if name in self.attributes else None


@functools.cache
def _language() -> "tree_sitter.Language":
    return tree_sitter.Language(tree_sitter_hcl.language())


def parse(text: str) -> "tree_sitter.Node":
    return tree_sitter.Parser(_language()).parse(text.encode() + b"\n").root_node


@functools.cache
def _query(pattern: str) -> "tree_sitter.Query":
    return tree_sitter.Query(_language(), pattern)


def find(node: "tree_sitter.Node", kind: str) -> list["tree_sitter.Node"]:
    """Every node of one kind at or below this one, in the order of the text."""
    found = tree_sitter.QueryCursor(_query(f"({kind}) @it")).captures(node).get("it", [])
    return sorted(found, key=lambda each: (each.start_byte, -each.end_byte))


def text_of(node: "tree_sitter.Node") -> str:
    return (node.text or b"").decode()


def replaced(text: str, edits: Iterable[Edit]) -> str:
    """The text with new text in place of these spans of its bytes, which must not overlap."""
    old, pieces, done = text.encode(), [], 0
    for start, end, new in sorted(edits):
        if start < done:
            raise ValueError("two edits overlap")
        pieces += [old[done:start], new.encode()]
        done = end
    return b"".join([*pieces, old[done:]]).decode()


def read_hcl(text: str) -> tuple[list[Block], bool]:
    return _read(parse(text))


def read_but_resources(text: str) -> tuple[list[Block], bool, dict[tuple[str, ...], str]]:
    """Like `read_hcl`, but resources in the usual layout stay text, by their labels.

    They are most of a large file, and few are ever asked for. The parser confirms that each one
    stood at the top level, and not in a comment or a heredoc.
    """
    rest, cuts, size, done = list[str](), list[int](), 0, 0
    resources: dict[tuple[str, ...], str] = {}
    for found in re.finditer(_USUAL_RESOURCE, text):
        if "/*" not in (source := found[0]) and "<<" not in source:
            resources.setdefault(found.groups(), source)
            if found.start() > done or not cuts:
                rest += text[done : found.start()], "\n"
                cuts.append(size := size + len(rest[-2].encode()) + 1)
            done = found.end()
    tree = parse("".join(rest) + text[done:])
    around = (tree.named_descendant_for_byte_range(at - 1, at) for at in cuts)
    if cuts and (
        tree.has_error or any(node and tree not in (node, _outer(node)) for node in around)
    ):
        return *read_hcl(text), {}
    return *_read(tree), resources


def _outer(node: "tree_sitter.Node") -> "tree_sitter.Node | None":
    return node.parent if node.type == "body" else None


def _read(tree: "tree_sitter.Node") -> tuple[list[Block], bool]:
    return [_block(node, True) for node in members(tree, "block")], not tree.has_error


def parts(node: "tree_sitter.Node", kind: str) -> list["tree_sitter.Node"]:
    return [child for child in node.children if child.type == kind]


def members(node: "tree_sitter.Node", kind: str) -> list["tree_sitter.Node"]:
    """The "block"s or "attribute"s of a file or a block."""
    return [member for body in parts(node, "body") for member in parts(body, kind)]


def arguments(call: "tree_sitter.Node") -> list["tree_sitter.Node"]:
    lists = parts(call, "function_arguments")
    return [argument for each in lists for argument in parts(each, "expression")]


def _block(node: "tree_sitter.Node", top: bool) -> Block:
    head = (_expression(c) for c in node.children if c.type in ("identifier", "string_lit"))
    kind, *labels = [text or source for source, text in head]
    attributes = {
        _expression(member.children[0]).source: _expression(member.children[-1])
        for member in members(node, "attribute")
    }
    nested = tuple(_block(child, False) for child in members(node, "block")) if top else ()
    return Block(
        kind,
        tuple(labels),
        attributes,
        nested,
        _expression(node).source if not top or kind in _COPIED else "",
    )


def _expression(node: "tree_sitter.Node") -> Expression:
    return Expression(source := text_of(node), plain_text(source))


def plain_text(expression: str) -> str | None:
    """The value of an expression that is one string with no template in it."""
    quoted = expression.startswith('"') and re.fullmatch(address.QUOTED, expression)
    return address.unquote(expression) if quoted else None


def read_json(text: str) -> tuple[list[Block], bool]:
    # Pairs, not dicts: a key may be repeated, and each occurrence is a block.
    document = json.loads(text, object_pairs_hook=tuple)
    if not isinstance(document, tuple):
        return [], False
    return [
        block
        for kind, value in document
        for block in _json_blocks(kind, (), _JSON_LABELS.get(kind, 0), value)
    ], True


def _json_blocks(kind: str, labels: tuple[str, ...], wanted: int, value: Any) -> Iterator[Block]:
    if isinstance(value, list):
        for item in value:
            yield from _json_blocks(kind, labels, wanted, item)
    elif isinstance(value, tuple) and len(labels) < wanted:
        for label, item in value:
            yield from _json_blocks(kind, (*labels, label), wanted, item)
    elif isinstance(value, tuple):
        attributes = {
            name: Expression(json.dumps(_unpaired(item)), item if isinstance(item, str) else None)
            for name, item in value
        }
        nested = [
            block
            for name, item in value
            if name in _JSON_NESTED
            for block in _json_blocks(name, (), _JSON_NESTED[name], item)
        ]
        source = json.dumps(_unpaired(value)) if kind in (*_JSON_NESTED, *_COPIED) else ""
        yield Block(kind, labels, attributes, tuple(nested), source)


def _unpaired(value: Any) -> Any:
    if isinstance(value, tuple):
        return {name: _unpaired(item) for name, item in value}
    return list(map(_unpaired, value)) if isinstance(value, list) else value


def as_file(block: Block, inside: str = "") -> str:
    """The text of a file that has only this block, in the syntax that it was written in."""
    if not block.source.startswith("{"):
        return f"{inside} {{\n{block.source}\n}}\n" if inside else block.source + "\n"
    body = json.loads(block.source)
    for key in reversed([*filter(None, [inside]), block.kind, *block.labels]):
        body = {key: body}
    return json.dumps(body)


def constants(text: str) -> dict[str, object]:
    """The values in a .tfvars text. ValueError for anything but plain constants."""
    tree = parse(text)
    if tree.has_error or members(tree, "block"):
        raise ValueError("not a list of assignments")
    return {text_of(m.children[0]): _constant(m.children[-1]) for m in members(tree, "attribute")}


def _constant(node: "tree_sitter.Node") -> object:
    source, text = _expression(node)
    if text is not None or source == "null":
        return text
    if re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d*[1-9])?", source):
        return source  # as text: Terraform converts between these and strings
    if node.type == "tuple":
        return [_constant(child) for child in parts(node, "expression")]
    if node.type == "object":
        pairs = [child.named_children for child in parts(node, "object_elem")]
        keys = [_expression(pair[0]) for pair in pairs]
        return {k.text or k.source: _constant(p[-1]) for k, p in zip(keys, pairs, strict=True)}
    if len(node.children) != 1:
        raise ValueError("not a constant")
    return _constant(node.children[0])
