"""The directories of a repository in which Terraform is run."""

import os
import re
from collections.abc import Iterator

from tfshim import terragrunt
from tfshim.binary import TOFU, Binary
from tfshim.configuration import backend, config, syntax
from tfshim.invocation.parse import Invocation
from tfshim.legacy import borrowing
from tfshim.process.call import Call
from tfshim.settings import Settings

_PASSED_OVER = ("node_modules", backend.WORKSPACES)


def below(root: str) -> list[str]:
    """A directory with nothing of the kind in it or below it stands for itself."""
    folders = dict(_with_configuration(root))
    units = [folder for folder in folders if terragrunt.is_unit(folder)]
    lent = {os.path.realpath(found) for folder in folders if (found := borrowed_by(folder))}
    called = {module for folder in folders for module in _local_modules(folder)}

    own = {unit: _unit_blocks(unit) for unit in units}
    sources = " ".join(_source(block) for blocks in own.values() for block in blocks)

    def is_a_stack(folder: str) -> bool:
        if folder in units:  # one with units below it may hold only what they share
            runs = any(block.kind == "include" or _source(block) for block in own[folder])
            has_files = bool(config.paths(folder, TOFU))
            return runs or has_files or not any(_is_inside(unit, folder) for unit in units)
        if folder == root or {backend.STATE, backend.WORKSPACES} & set(folders[folder]):
            return True
        if borrowed_by(folder) or os.path.realpath(folder) in lent:
            return bool(borrowed_by(folder))
        if _names_its_backend(folder):
            return True
        # What is left may be a module that only terragrunt or another repository calls.
        in_a_library = "modules" in os.path.relpath(folder, root).split(os.sep)
        named = re.search(rf'/{re.escape(os.path.basename(folder))}/*["?]', sources)
        return not (os.path.realpath(folder) in called or in_a_library or named)

    return list(filter(is_a_stack, folders)) or [root]


def borrowed_by(folder: str) -> str:
    """The directory that `init DIR` named there."""
    call = Call(Binary(""), Settings(), Invocation((f"-chdir={folder}",)))
    return (given := borrowing.recorded(call)) and call.path(given)


def _unit_blocks(unit: str) -> "list[syntax.Block]":
    paths = (os.path.join(unit, name) for name in terragrunt.CONFIGURATIONS)
    return [block for path in paths for block in config.blocks_in(path)]


def _source(block: "syntax.Block") -> str:
    found = block.attributes.get("source") if block.kind == "terraform" else None
    return found.source if found else ""


def _is_inside(folder: str, outer: str) -> bool:
    return os.path.abspath(folder).startswith(os.path.join(os.path.abspath(outer), ""))


def _with_configuration(root: str) -> Iterator[tuple[str, list[str]]]:
    for folder, inner, names in os.walk(root):
        entries = inner + names
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _PASSED_OVER)
        own = any(name.endswith((*config.SUFFIXES, *terragrunt.CONFIGURATIONS)) for name in names)
        if own or (".terraform" in entries and borrowed_by(folder)):
            yield (root if folder == root else os.path.normpath(folder)), entries


def _names_its_backend(folder: str) -> bool:
    """terragrunt's modules have a backend block too, but an empty one."""
    outer = config.load(folder, TOFU, "backend|cloud").all("terraform")
    inner = (block for settings in outer for block in settings.blocks)
    return any(b.kind == "cloud" or (b.kind == "backend" and b.attributes) for b in inner)


def _local_modules(folder: str) -> Iterator[str]:
    for block in config.load(folder, TOFU, "module").all("module"):
        if (source := block.text("source") or "").startswith("."):
            yield os.path.realpath(os.path.join(folder, source))
