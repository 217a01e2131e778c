"""Reading a configuration with its local modules and variable files, and porting it."""

import codecs
import functools
import os
import re
from collections.abc import Callable
from contextlib import suppress

from tfshim import cache, files, scratch
from tfshim.binary import Binary
from tfshim.capabilities import HCL2, LOCK_FILE, PROVIDER_SOURCES, REJECTS_LEGACY_FORMS
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.upgrade import mending, nodes, old_tool, requirements, rewrites
from tfshim.upgrade.nodes import Texts
from tfshim.upgrade.tree import Tree

_VARIABLE_FILES = (".tfvars", ".tfvars.json")


class Stack(NamedTuple):
    folders: list[str]  # the root module, and then the local ones
    found: dict[str, bytes]  # each file as it is on the disk
    texts: Texts  # and as it is to be

    def data(self, path: str) -> bytes:
        """UTF-8, as Terraform reads nothing else. A mark stays where it does no harm."""
        marked = self.found.get(path, b"").startswith(codecs.BOM_UTF8)
        return self.texts[path].encode("utf-8-sig" if marked and path[-5:] != ".json" else "utf-8")

    @property
    def changes(self) -> dict[str, bytes | None]:
        """None removes a file."""
        new = {path: self.data(path) for path in self.texts}
        paths = sorted(self.found.keys() | new.keys())
        return {path: new.get(path) for path in paths if new.get(path) != self.found.get(path)}


def located(call: Call, name: str) -> str:
    """A file's path, with links resolved in all but its last part."""
    folder, base = os.path.split(call.path(name))
    return os.path.join(os.path.realpath(folder), base)


def own_files(call: Call, folder: str) -> list[str]:
    return list(filter(os.path.isfile, config.paths(folder, call.binary.product)))


def variable_files(calls: list[Call]) -> list[str]:
    """Those in the directory, and those that the workspaces' plans name. A pipe is no file."""
    listed = cache.listing(calls[0].directory, _VARIABLE_FILES)
    names = [name for name in listed if _is_text(calls[0].path(name))]
    names += [name for call in calls for name in call.invocation.values("-var-file")]
    private = os.path.realpath(os.path.dirname(os.path.dirname(scratch.path("any"))))
    paths = dict.fromkeys(located(calls[0], name) for name in names)
    return [path for path in paths if os.path.isfile(path) and not path.startswith(private)]


def _is_text(path: str) -> bool:
    """Another environment's file may be encrypted."""
    with suppress(ShimError):
        return os.path.isfile(path) and "\0" not in files.read_text(path)
    return False


def read(
    call: Call, variables: list[str], tree: Tree, each: Callable[[Texts, str], Texts] | None = None
) -> Stack:
    """Each module is copied into the tree, and passed through `each` before its calls are read."""
    stack = Stack([call.directory], {}, {})

    def take(path: str) -> None:
        stack.found[path], stack.texts[path] = files.read_both(path)

    for folder in stack.folders:
        for path in own_files(call, folder):
            take(path)
        tree.copy(folder)
        if each and (new := each(stack.texts, folder)):
            for path in nodes.in_folder(stack.texts, folder):
                del stack.texts[path]
            stack.texts.update(new)
        called = nodes.local_modules(stack.texts, folder).values()
        stack.folders.extend(
            f for f in dict.fromkeys(called) if f not in stack.folders and os.path.isdir(f)
        )
        if len(stack.folders) > config.MAX_MODULES:
            raise ShimError(
                f"the configuration has over {config.MAX_MODULES} local modules. Split it."
            )
    if not nodes.in_folder(stack.texts, call.directory):
        raise ShimError(
            f"{call.directory} has no configuration. Run this in a root module. If its state is "
            "kept here, as after `terraform apply DIR`, name that with `-- -state=FILE`."
        )
    for path in variables:
        take(path)
    return stack


def ported(
    call: Call, variables: list[str], tree: Tree, start: Binary | None, installed: dict[str, str]
) -> Stack:
    """The stack as the call's release needs it. With no `start`, the files alone tell their age."""
    target, tool = call.binary, functools.cache(lambda: old_tool.OldTool(call, tree))
    converted: list[str] = []

    def convert(texts: Texts, folder: str) -> Texts:
        # Where only the files can tell, it is the root module that does.
        possible = start.lacks(HCL2) if start else converted or folder == call.directory
        if not (possible and old_tool.is_due(texts, folder)):
            return {}
        converted.append(folder)
        return tool().ported(texts, folder)

    stack = read(call, variables, tree, convert)
    oldest = bool(converted) or bool(start and start.lacks(HCL2))
    texts = dict(stack.texts)
    for path, text in stack.texts.items():
        if path not in variables:
            text = rewrites.workspace_name(path, text) if oldest else text
            text = rewrites.legacy_forms(path, text) if target.has(REJECTS_LEGACY_FORMS) else text
            texts[path] = rewrites.required_version(path, text, target)
        elif oldest and not re.match(r"\s*\{", text):  # else it is JSON
            texts[path] = rewrites.variable_file(text)
            if call.directory in converted and old_tool.has_heredoc(texts[path]):
                texts[path] = texts[path].replace("\r\n", "\n")  # as 0.11 read it
    if converted:
        texts = mending.types(texts, stack.folders, converted, variables)
    if target.has(PROVIDER_SOURCES) and (oldest or (start and start.lacks(LOCK_FILE))):
        had_sources = not oldest and bool(start and start.has(PROVIDER_SOURCES))
        texts = requirements.completed(texts, stack.folders, installed, had_sources)
    return stack._replace(texts=texts)
