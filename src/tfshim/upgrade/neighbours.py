"""The other configurations in a repository that use a file which the port changes."""

import os
from collections.abc import Collection
from contextlib import suppress

from tfshim import files
from tfshim.configuration import config, syntax
from tfshim.errors import ShimError
from tfshim.upgrade import nodes

_PASSED_OVER = ("node_modules",)


def using(changed: Collection[str], own: list[str]) -> list[str]:
    """The directories that call a changed module, or link to a changed file.

    `own` has this configuration's modules, the root first. Outside a repository, the search
    covers the directory that holds all that is changed.
    """
    real = {os.path.realpath(path) for path in changed if path.endswith(config.SUFFIXES)}
    modules = {os.path.dirname(path) for path in changed if path.endswith(config.SUFFIXES)}
    if not real:
        return []
    top = os.path.commonpath([own[0], *map(os.path.dirname, real)])
    top = next((f for f in files.upwards(top) if os.path.exists(os.path.join(f, ".git"))), top)
    found = []
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(n for n in inner if not n.startswith(".") and n not in _PASSED_OVER)
        paths = [os.path.join(folder, name) for name in names if name.endswith(config.SUFFIXES)]
        if folder not in own and any(
            os.path.realpath(p) in real or _names(p, modules) for p in paths
        ):
            found.append(folder)
    return found


def _names(path: str, modules: set[str]) -> bool:
    """By its strings and not its blocks, as the parser finds those even in the syntax of 0.11."""
    with suppress(ShimError):
        if "source" in (text := files.read_text(path)):
            for string in syntax.find(syntax.parse(text), "template_literal"):
                before = text.encode()[: string.start_byte].rstrip(b'"=: \t')
                given = os.path.join(os.path.dirname(path), nodes.source(string).replace("\0", ""))
                if before.endswith(b"source") and os.path.realpath(given) in modules:
                    return True
    return False
