"""What a configuration uses, as far as a known fault depends on it.

A feature is `KIND:NAME`. With `block` and `argument` the name is a path through blocks, of which
any tail will do, as in `argument:lifecycle/ignore_changes`.
"""

import fnmatch
import functools
import os
import re
import sys
from collections.abc import Iterable, Iterator

from tfshim import cache, files
from tfshim.configuration import backend, config, syntax
from tfshim.errors import ShimError
from tfshim.libraries import tree_sitter
from tfshim.process.call import Call

_LABELLED = ("resource", "data", "ephemeral", "provisioner")
# These depend on how a command is called, and not on the directory.
OF_THE_CALL = ("flag:", "env:")
OF_A_STATE = ("state:tainted", "state:deposed")


class Features:
    def __init__(self, call: Call, stored: Iterable[str] = ()) -> None:
        """`stored` has the `state:` features, where the caller has read the states."""
        self.call, self.stored = call, set(stored)

    def meet(self, needs: Iterable[str]) -> bool:
        """Each need is a feature, or several joined by |, of which one will do."""
        return all(any(map(self.has, need.split("|"))) for need in needs)

    def has(self, feature: str) -> bool:
        call, (kind, _, name) = self.call, feature.partition(":")
        match kind:
            case "flag":
                return bool(call.invocation.only(name))
            case "env":
                return bool(call.getenv(name))
            case "os":
                return sys.platform == {"windows": "win32"}.get(name, name)
            case "state":
                return feature in self.stored
            case "backend":
                return self._backend == name
            case "file":
                inner, name = os.path.split(name)
                folders = (call.path(sub) for sub in ([inner] if inner else ["", "tests"]))
                return any(fnmatch.filter(cache.listing(f, ("",)), name) for f in folders)
        words = name.split("/")
        texts = (item for item in self._texts if all(word in item[1] for word in words))
        # JSON does not tell blocks from arguments, so there the words have to do.
        return any(path.endswith(".json") or feature in _used(text) for path, text in texts)

    @functools.cached_property
    def _backend(self) -> str:
        if block := config.setting(self.call, "backend", "cloud", "state_store"):
            return block.labels[0] if block.kind == "backend" and block.labels else block.kind
        return backend.in_use(self.call).type

    @functools.cached_property
    def _texts(self) -> list[tuple[str, str]]:
        folders = {module.directory for _, module in config.tree(self.call, containing="module")}
        paths = (
            path for folder in folders for path in config.paths(folder, self.call.binary.product)
        )
        return [(path, _text(path)) for path in paths]


def _text(path: str) -> str:
    try:
        return files.read_text(path)
    except ShimError:  # Terraform reports it
        return ""


@functools.lru_cache(maxsize=256)
def _used(text: str) -> frozenset[str]:
    found = set()
    tree = syntax.parse(text)
    for kind, node_type in (("block", "block"), ("argument", "attribute")):
        for node in syntax.find(tree, node_type):
            if kind == "block" or syntax.text_of(node.children[-1]) != "false":
                path = [*_enclosing(node)][::-1]
                found |= {f"{kind}:{'/'.join(path[at:])}" for at in range(len(path))}
            if kind == "block" and (head := syntax.text_of(node.children[0])) in _LABELLED:
                found.add(head + ":" + syntax.text_of(node.children[1]).strip('"'))
    found |= {
        f"function:{syntax.text_of(n.children[0])}" for n in syntax.find(tree, "function_call")
    }
    return frozenset(found | {"function:provider::"} if re.search(r"provider::\w", text) else found)


def _enclosing(node: "tree_sitter.Node | None") -> Iterator[str]:
    """A block's or an argument's name, and those of the blocks around it."""
    while node:
        if node.type in ("block", "attribute"):
            yield syntax.text_of(node.children[0])
        node = node.parent
