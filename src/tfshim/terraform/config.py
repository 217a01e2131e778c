"""What the configuration declares. Nothing is evaluated."""

import functools
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tfshim import cache, files
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.terraform.binary import TOFU
from tfshim.terraform.call import Call

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")
# JSON does not show where a block's labels end, nor which keys are blocks.
_JSON_LABELS = {"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "provider": 1}
_JSON_NESTED = {"backend": 1, "state_store": 1, "cloud": 0, "encryption": 0, "lifecycle": 0}
_JSON_NESTED |= {"required_providers": 0}


class Expression(NamedTuple):
    source: str
    text: str | None  # its value, if it is a plain string


class Block(NamedTuple):
    kind: str
    labels: tuple[str, ...]
    attributes: dict[str, Expression]
    blocks: tuple["Block", ...] = ()  # one level only

    def text(self, name: str) -> str | None:
        return self.attributes[name].text if name in self.attributes else None


class Module(NamedTuple):
    directory: str
    blocks: tuple[Block, ...]
    unread: tuple[str, ...]  # files with errors: while there are any, absence proves nothing

    def all(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def find(self, kind: str, *labels: str) -> Block | None:
        return next((b for b in self.blocks if (b.kind, b.labels) == (kind, labels)), None)

    def resource(self, target: address.Address) -> Block | None:
        kind = "resource" if target.mode == "managed" else target.mode
        return self.find(kind, target.type, target.name)

    def setting(self, *kinds: str) -> Block | None:
        """The block of one of these kinds inside `terraform {}`, overrides first."""
        inner = [block for outer in self.all("terraform") for block in outer.blocks]
        return next((block for block in reversed(inner) if block.kind in kinds), None)


def root(call: Call) -> Module:
    return load(call.config_directory, call.binary.product)


def descend(call: Call, names: Sequence[str]) -> list[Module]:
    """The root and the modules along a path of calls, as far as they can be found."""
    chain = [root(call)]
    for depth, name in enumerate(names, 1):
        block = chain[-1].find("module", name)
        source = block.text("source") if block else None
        if source is None:
            break
        if source.startswith(("./", "../", ".\\", "..\\")):
            directory = os.path.join(chain[-1].directory, source)
        elif installed := _installed(call.data_directory).get(".".join(names[:depth])):
            directory = call.path(installed)
        else:
            break
        chain.append(load(os.path.normpath(directory), call.binary.product))
    return chain


def block_of(call: Call, target: address.Address) -> Block | None:
    """The block that declares a resource, or calls a module."""
    names = [step.name for step in target.module]
    parents = names if target.mode else names[:-1]
    chain = descend(call, parents)
    if len(chain) <= len(parents):
        return None
    return chain[-1].resource(target) if target.mode else chain[-1].find("module", names[-1])


def declares(call: Call, target: address.Address) -> bool | None:
    """Whether a module or resource is in the configuration; None if that cannot be told."""
    names = [step.name for step in target.module]
    chain = descend(call, names)
    last = chain[-1]
    if len(chain) <= len(names):
        missing = last.find("module", names[len(chain) - 1]) is None
    elif not target.mode or last.resource(target):
        return True
    else:
        missing = True
    return False if missing and not any(module.unread for module in chain) else None


def file_names(names: list[str], product: str) -> list[str]:
    """The files of a directory that this product reads, with the overrides last."""
    names = [name for name in names if not name.startswith((".", "#"))]
    tofu = {name for name in names if name.endswith(SUFFIXES[2:])}
    if product == TOFU:  # x.tofu takes the place of x.tf
        names = [
            name
            for name in names
            if ".tofu".join(name.rsplit(".tf", 1)) not in tofu or name in tofu
        ]
    else:
        names = [name for name in names if name not in tofu]
    return sorted(names, key=_is_override)


@functools.cache
def load(directory: str, product: str) -> Module:
    blocks: list[Block] = []
    unread = [] if os.path.isdir(directory) else [directory]
    for name in file_names(cache.listing(directory, SUFFIXES), product):
        path = os.path.join(directory, name)
        try:
            found, whole = (_read_json if name.endswith(".json") else _read_hcl)(
                files.read_text(path)
            )
        except (ShimError, ValueError, RecursionError):
            found, whole = [], False
        unread += [] if whole else [path]
        for block in found:
            if _is_override(name):
                _override(blocks, block)
            else:
                blocks.append(block)
    return Module(directory, tuple(blocks), tuple(unread))


def _is_override(name: str) -> bool:
    return ("_" + name.removesuffix(".json").rpartition(".")[0]).endswith("_override")


def _override(blocks: list[Block], new: Block) -> None:
    same = [at for at, old in enumerate(blocks) if (old.kind, old.labels) == (new.kind, new.labels)]
    for at in same:
        old = blocks[at]
        blocks[at] = old._replace(attributes=old.attributes | new.attributes)
    if same:
        blocks[same[-1]] = blocks[same[-1]]._replace(blocks=blocks[same[-1]].blocks + new.blocks)
    else:
        blocks.append(new)


@functools.cache
def _installed(data_directory: str) -> dict[str, str]:
    import json

    try:
        manifest = files.read_text(os.path.join(data_directory, "modules", "modules.json"))
        return {entry["Key"]: entry["Dir"] for entry in json.loads(manifest)["Modules"]}
    except (ShimError, ValueError, KeyError, TypeError):
        return {}


@functools.cache
def parser() -> "Parser":
    import tree_sitter
    import tree_sitter_hcl

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_hcl.language()))


def _read_hcl(text: str) -> tuple[list[Block], bool]:
    tree = parser().parse(text.encode() + b"\n").root_node
    return [_block(node, True) for node in _members(tree, "block")], not tree.has_error


def _members(node: "Node", kind: str) -> list["Node"]:
    bodies = [child for child in node.children if child.type == "body"]
    return [child for body in bodies for child in body.children if child.type == kind]


def _block(node: "Node", top: bool) -> Block:
    kind, *labels = [
        _expression(child).text or _expression(child).source
        for child in node.children
        if child.type in ("identifier", "string_lit")
    ]
    attributes = {
        _expression(member.children[0]).source: _expression(member.children[-1])
        for member in _members(node, "attribute")
    }
    nested = tuple(_block(child, False) for child in _members(node, "block")) if top else ()
    return Block(kind, tuple(labels), attributes, nested)


def _expression(node: "Node") -> Expression:
    import re

    source = (node.text or b"").decode()
    quoted = source.startswith('"') and re.fullmatch(address.QUOTED, source)
    return Expression(source, address.unquote(source) if quoted else None)


def _read_json(text: str) -> tuple[list[Block], bool]:
    import json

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
    import json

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
        yield Block(kind, labels, attributes, tuple(nested))


def _unpaired(value: Any) -> Any:
    if isinstance(value, tuple):
        return {name: _unpaired(item) for name, item in value}
    return list(map(_unpaired, value)) if isinstance(value, list) else value
