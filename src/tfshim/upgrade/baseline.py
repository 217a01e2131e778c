"""What the old release would do, with the files as they were before the port."""

import os

from tfshim import cache, files
from tfshim.binary import Binary
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.upgrade import binaries, old_state
from tfshim.upgrade.changes import Change
from tfshim.upgrade.old_state import Originals, Workspace
from tfshim.upgrade.stage import Stage
from tfshim.upgrade.tree import Tree


class Baseline:
    def __init__(self, found: dict[str, bytes], originals: Originals) -> None:
        self.found, self.originals = found, originals
        self._stages: dict[Binary, Stage] = {}

    def changes(self, workspace: Workspace) -> list[Change]:
        call = workspace.call
        if not (old := old_state.writer(workspace, self.originals.usual)):
            raise ShimError("a remote state does not tell which release wrote it.")
        if old not in self._stages:
            self._stages[old] = Stage(
                call._replace(binary=binaries.reading(call, old)), self._tree()
            )
        return self._stages[old].plan(call, self.originals.of(workspace)).changes

    def _tree(self) -> Tree:
        tree = Tree()
        modules = (os.path.dirname(path) for path in self.found if path.endswith(config.SUFFIXES))
        for folder in dict.fromkeys(modules):
            tree.copy(folder)
            for name in cache.listing(folder, config.SUFFIXES):  # those added since are not its own
                tree.remove(os.path.join(folder, name))
        for path, data in self.found.items():
            tree.put(path, files.decode(data).encode())
        return tree
