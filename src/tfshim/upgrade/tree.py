"""A private picture of the file system, in which a few directories are copies.

Each path stands below a prefix at its own full name. The rest are links to the real files, so
`../modules/x` and `file("../key.pub")` lead where they do for the user.
"""

import functools
import os
import shutil
import sys
from collections import deque
from contextlib import suppress

from tfshim import files, scratch
from tfshim.process import watchdog

# Past these, what lies deeper in a directory is linked and not copied.
MOST_FILES, MOST_BYTES = 20_000, 512 * 1024**2
_NEVER_COPIED = (".git", ".terraform", ".terragrunt-cache")


class Tree:
    def __init__(self) -> None:
        self.prefix = files.private_directory(os.path.realpath(scratch.path("tree")))
        self._opened: set[str] = set()
        self._copied: set[str] = set()
        self._files = self._bytes = 0

    def path(self, real: str) -> str:
        return self.prefix + os.path.splitdrive(real)[1]

    def copy(self, folder: str) -> None:
        """Copy a directory, so that what a data source writes there stays private."""
        waiting = deque([folder])
        while waiting:
            if (current := waiting.popleft()) in self._copied:
                continue
            self._open(current)
            self._copied.add(current)
            for entry in _entries(current):
                room = self._files < MOST_FILES and self._bytes < MOST_BYTES
                if entry.name in _NEVER_COPIED or ".tfstate" in entry.name or not room:
                    continue
                self._files += 1
                if entry.is_dir(follow_symlinks=False):
                    waiting += [] if self.prefix.startswith(entry.path + os.sep) else [entry.path]
                elif entry.is_file(follow_symlinks=False) and os.access(entry.path, os.R_OK):
                    self._bytes += entry.stat().st_size
                    self.remove(entry.path)
                    shutil.copy2(entry.path, self.path(entry.path))

    def put(self, real: str, data: bytes) -> None:
        """This replaces a link, and never writes through one."""
        self._open(os.path.dirname(real))
        files.publish(self.path(real), data, durable=False)

    def remove(self, real: str) -> None:
        self._open(os.path.dirname(real))
        files.discard(self.path(real))

    def _open(self, folder: str) -> None:
        """Make it a directory of links, in place of one link to the directory."""
        if folder in self._opened:
            return
        if os.path.dirname(folder) != folder:
            self.remove(folder)
        os.makedirs(self.path(folder), exist_ok=True)
        self._opened.add(folder)
        for entry in _entries(folder):
            # One of the user's own links must lead to the copy of its target, if there is one.
            target = self.path(os.path.realpath(entry)) if entry.is_symlink() else entry.path
            with suppress(OSError):  # on Windows a link takes a privilege
                os.symlink(target, self.path(entry.path))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


@functools.cache
def clear_up_after_a_kill() -> None:
    """The copies hold secrets, so processes stand by that remove them when the shim is gone.

    One waits for the Terraform that was running, which may write more. The other does not wait.
    """
    if sys.platform != "win32":
        scratch.path("")
        reader, writer = os.pipe()
        os.set_inheritable(writer, True)
        watchdog.Watchdog(False, False, [(reader, writer)], [])
        watchdog.Watchdog(False, False, [], [])
