"""What the configuration declares. Nothing is evaluated."""

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence

from tfshim import cache, files
from tfshim.binary import TOFU
from tfshim.configuration.syntax import Block, read_but_resources, read_hcl, read_json
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.libraries import json
from tfshim.process.call import Call
from tfshim.records import NamedTuple

TOFU_SUFFIXES = (".tofu", ".tofu.json")
SUFFIXES = (".tf", ".tf.json", *TOFU_SUFFIXES)
MAX_MODULES = 1000


class Module(NamedTuple):
    directory: str
    parsed: tuple[Block, ...]
    unread: tuple[str, ...]  # files with errors: while there are any, absence proves nothing
    postponed: dict[tuple[str, ...], str]  # resources that are parsed when they are asked for

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.parsed + _parsed("".join(self.postponed.values()))

    def all(self, kind: str) -> list[Block]:
        among = self.blocks if kind == "resource" else self.parsed
        return [block for block in among if block.kind == kind]

    def find(self, kind: str, *labels: str) -> Block | None:
        text = self.postponed.get(labels, "") if kind == "resource" else ""
        among = _parsed(text) or self.parsed
        return next((b for b in among if (b.kind, b.labels) == (kind, labels)), None)

    @property
    def resources(self) -> list[tuple[str, ...]]:
        """The type and the name of each."""
        own = (b.labels for b in self.parsed if b.kind == "resource" and len(b.labels) == 2)
        return [*own, *self.postponed]

    def resource(self, target: address.Address) -> Block | None:
        kind = "resource" if target.mode == "managed" else target.mode
        return self.find(kind, target.type, target.name)


def root(call: Call, containing: str = "") -> Module:
    return load(call.config_directory, call.binary.product, containing)


def setting(call: Call, *kinds: str) -> Block | None:
    """The block of one of these kinds inside `terraform {}`, overrides first."""
    outer = root(call, "|".join(kinds)).all("terraform")
    inner = [block for settings in outer for block in settings.blocks if block.kind in kinds]
    return inner[-1] if inner else None


def descend(call: Call, names: Sequence[str]) -> list[Module]:
    """The root and the modules along a path of calls, as far as they can be found."""
    chain = [root(call)]
    for depth in range(1, len(names) + 1):
        directory = source_directory(chain[-1], names[:depth], call.directory, call.data_directory)
        if not directory:
            break
        chain.append(load(directory, call.binary.product))
    return chain


def tree(call: Call, containing: str = "") -> Iterator[tuple[tuple[str, ...], Module]]:
    """The root and every module below it that can be found, each with its path of calls."""
    places = call.config_directory, call.directory, call.data_directory
    return walk(*places, lambda folder: load(folder, call.binary.product, containing))


def walk(
    root: str, working: str, data: str, load: Callable[[str], Module]
) -> Iterator[tuple[tuple[str, ...], Module]]:
    waiting: list[tuple[tuple[str, ...], tuple[str, ...]]] = [((), (root,))]
    for names, folders in itertools.islice(waiting, MAX_MODULES):
        yield names, (module := load(folders[-1]))
        for path in ((*names, block.labels[0]) for block in module.all("module") if block.labels):
            found = source_directory(module, path, working, data)
            if (
                found and found not in folders
            ):  # a module that calls itself is Terraform's to reject
                waiting.append((path, (*folders, found)))


def addresses(call: Call) -> Iterator[address.Address]:
    """Each resource that is declared, without any key."""
    for names, module in tree(call):
        for kind, name in module.resources:
            yield address.Address(tuple(map(address.Step, names)), "managed", kind, name)


def source_directory(parent: Module, names: Sequence[str], working: str, data: str) -> str:
    """Where the last of a path of module calls has its files, if they are here."""
    block = parent.find("module", names[-1])
    source = block.text("source") if block else None
    if source and source.startswith(("./", "../", ".\\", "..\\")):
        return os.path.normpath(os.path.join(parent.directory, source))
    installed = _installed(data).get(".".join(names)) if source else None
    return os.path.normpath(os.path.join(working, installed)) if installed else ""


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
    names = [name for name in names if not name.startswith(".")]
    tofu = {name for name in names if name.endswith(TOFU_SUFFIXES)}
    if product == TOFU:  # x.tofu takes the place of x.tf
        names = [
            name
            for name in names
            if ".tofu".join(name.rsplit(".tf", 1)) not in tofu or name in tofu
        ]
    else:
        names = [name for name in names if name not in tofu]
    return sorted(names, key=is_override)


def paths(directory: str, product: str, suffixes: tuple[str, ...] = SUFFIXES) -> list[str]:
    names = file_names(cache.listing(directory, suffixes), product)
    return [os.path.join(directory, name) for name in names]


@functools.cache
def load(
    directory: str, product: str, containing: str = "", suffixes: tuple[str, ...] = SUFFIXES
) -> Module:
    """With `containing`, files with none of those words, joined by |, are not parsed."""
    blocks: list[Block] = []
    postponed: dict[tuple[str, ...], str] = {}
    unread = [] if os.path.isdir(directory) else [directory]
    for path in paths(directory, product, suffixes):
        found, whole, resources = _read(path, containing)
        unread += [] if whole else [path]
        if not is_override(os.path.basename(path)):
            blocks += found
            postponed |= resources
            continue
        for block in (*found, *_parsed("".join(resources.values()))):
            blocks += _parsed(postponed.pop(block.labels, "")) if block.kind == "resource" else ()
            _override(blocks, block)
    return Module(directory, tuple(blocks), tuple(unread), postponed)


def blocks_in(path: str, containing: str = "") -> list[Block]:
    """Those of one file, as they are before any override."""
    found, _, resources = _read(path, containing)
    return [*found, *_parsed("".join(resources.values()))]


def _read(path: str, containing: str) -> tuple[list[Block], bool, dict[tuple[str, ...], str]]:
    try:
        text = files.read_text(path)
        if containing and not re.search(rf"(?:{containing})\b", text):
            return [], True, {}
        return (*read_json(text), {}) if path.endswith(".json") else read_but_resources(text)
    except (ShimError, ValueError, RecursionError):
        return [], False, {}


@functools.cache
def _parsed(text: str) -> tuple[Block, ...]:
    return tuple(read_hcl(text)[0]) if text else ()


def is_override(name: str) -> bool:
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
    try:
        manifest = files.read_text(os.path.join(data_directory, "modules", "modules.json"))
        return {entry["Key"]: entry["Dir"] for entry in json.loads(manifest)["Modules"]}
    except (ShimError, ValueError, KeyError, TypeError):
        return {}
