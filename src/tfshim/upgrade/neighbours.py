"""The other configurations in a repository that use a file which the port changes."""

import os
from collections.abc import Collection

from tfshim import files
from tfshim.configuration import config
from tfshim.errors import ShimError

_PASSED_OVER = (".", "node_modules", "tfshim-")  # the last are private copies


def using(changed: Collection[str], own: list[str]) -> list[str]:
    """The directories that call a changed module, or have a changed file through a link.

    `own` has this configuration's modules, the root first. Outside a repository, the search
    covers the directory that holds all that is changed.
    """
    changed = [path for path in changed if path.endswith(config.SUFFIXES)]
    real = set(map(os.path.realpath, changed))
    modules = set(map(os.path.dirname, (*changed, *real)))
    top = os.path.commonpath([own[0], *modules])
    top = next((f for f in files.upwards(top) if os.path.exists(os.path.join(f, ".git"))), top)
    found = []
    for folder, inner, names in os.walk(top) if changed else ():
        inner[:] = sorted(name for name in inner if not name.startswith(_PASSED_OVER))
        paths = {os.path.join(folder, name) for name in names if name.endswith(config.SUFFIXES)}
        # A directory that only keeps the linked files is no configuration.
        if folder not in own and not paths <= real:
            linked = not real.isdisjoint(map(os.path.realpath, paths))
            found += [folder] * (linked or any(_calls(path, modules) for path in paths))
    return found


def _calls(path: str, modules: set[str]) -> bool:
    """By its quotes: in the syntax of 0.11 the parser can lose a call, and so a neighbour."""
    try:
        pieces = files.read_text(path).replace("\0", "").split('"')
    except ShimError:
        return False
    for at in range(1, len(pieces)):
        # In JSON the name is in quotes of its own.
        before = "".join(pieces[max(0, at - 2) : at]).rstrip()
        named = before.endswith(("=", ":")) and before[:-1].rstrip().endswith("source")
        if named and os.path.realpath(os.path.join(os.path.dirname(path), pieces[at])) in modules:
            return True
    return False
