"""What the old release would do, with the files as they were before the port."""

import os
from collections.abc import Callable

from tfshim import cache, files
from tfshim.binary import Binary
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.upgrade import binaries, old_state, originals
from tfshim.upgrade.changes import Change
from tfshim.upgrade.old_state import OldPulls, Workspace
from tfshim.upgrade.stage import Stage
from tfshim.upgrade.tree import Tree


class Baseline:
    def __init__(
        self, present: dict[str, bytes], pulls: OldPulls, progress: Callable[[str], None]
    ) -> None:
        self.present, self.pulls, self.progress = present, pulls, progress
        self._stages: dict[Binary, Stage] = {}

    def changes(self, workspace: Workspace) -> list[Change]:
        call = workspace.call
        if not (old := old_state.writer(workspace, self.pulls.usual)):
            raise ShimError("a remote state does not tell which release wrote it.")
        if old not in self._stages:
            kept = {} if binaries.same(old, call.binary) else originals.kept(call, old)
            own = call._replace(binary=binaries.reading(call, old))
            self._stages[old] = Stage(own, _tree(kept or self.present))
        stage = self._stages[old]
        self.progress(f"Planning the workspace {workspace.name} with {stage.call.binary}")
        return stage.plan(call, self.pulls.of(workspace)).changes


def _tree(found: dict[str, bytes]) -> Tree:
    tree = Tree()
    modules = (os.path.dirname(path) for path in found if path.endswith(config.SUFFIXES))
    for folder in dict.fromkeys(modules):
        tree.copy(folder)
        for name in cache.listing(folder, config.SUFFIXES):  # those added since are not its own
            tree.remove(os.path.join(folder, name))
    for path, data in found.items():
        tree.put(path, files.decode(data).encode())
    return tree
