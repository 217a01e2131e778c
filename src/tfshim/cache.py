"""Remembered answers, each stored with the inputs that it was worked out from.

The launcher imports this on every call, so it uses only modules that are already loaded.
"""

import marshal
import os
import sys
import time

from tfshim import __version__, files, libraries

ENTRIES = "answers"  # a directory of their own, since it is emptied when full
MAX_ENTRIES = 1000
SWEPT = "swept"
NO_HOME = os.path.join(os.devnull, "no-home")


def file_signature(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)


def listing(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(suffixes))
    except OSError:
        return []


def _full_key(key: str) -> str:
    # Approval codes and the trail change with each run, and a mirror's address can hold a password.
    unstored = ("TFSHIM_APPROVE", "TFSHIM_MIRROR", "TFSHIM_TRAIL")
    own = sorted(name for name in os.environ if name.startswith("TFSHIM_") and name not in unstored)
    # Two installations may share a cache, and their answers need not have the same shape.
    return "\0".join((__version__, __file__, key, *(f"{name}={os.environ[name]}" for name in own)))


class Inputs:
    """Looks at the world for a decision, and keeps a list of what it saw."""

    def __init__(self) -> None:
        self.variables: dict[str, str | None] = {}
        self.files: dict[str, tuple[int, ...] | None] = {}
        self.listings: dict[tuple[str, tuple[str, ...]], list[str]] = {}

    def getenv(self, name: str) -> str:
        return self.variables.setdefault(name, os.environ.get(name)) or ""

    def exists(self, path: str) -> bool:
        """Call this before reading `path`, so that an edit in between is noticed."""
        return self.files.setdefault(path, file_signature(path)) is not None

    def expire(self) -> None:
        """The answer rests on something that cannot be watched, so it must not be recalled."""
        self.variables[""] = "no variable has this name"

    def listdir(self, folder: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        return self.listings.setdefault((folder, suffixes), listing(folder, suffixes))


def in_home(path: str) -> str:
    """Expand "~". A user with no home gets a place that cannot exist, and no directory "~"."""
    expanded = os.path.expanduser(path)
    return NO_HOME if expanded.startswith("~") else expanded


def location(home: str) -> str:
    """Where platformdirs puts the cache, without the time that importing it takes."""
    if home := os.environ.get("TFSHIM_HOME") or home:
        return os.path.join(os.path.expanduser(home), "cache")
    if sys.platform == "win32":
        return os.path.join(os.environ.get("LOCALAPPDATA", ""), "tfshim", "Cache")
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or in_home(usual), "tfshim")


def decision_key(program: str, chdir: str) -> str:
    return "\0".join((program, os.getcwd(), chdir, os.environ.get("PATH", "")))


def _entry(folder: str, key: str) -> str:
    return os.path.join(folder, ENTRIES, f"{int.from_bytes(os.fsencode(key)) % (2**89 - 1):x}")


def recall(folder: str, key: str) -> object:
    """The stored answer, or None when there is none or one of its inputs has changed."""
    key = _full_key(key)
    try:
        with open(_entry(folder, key), "rb", buffering=0) as file:
            # An entry names a program to run, so another user's entry counts for nothing.
            if sys.platform != "win32" and os.fstat(file.fileno()).st_uid != os.geteuid():
                return None
            checksum, body = int.from_bytes(file.read(8)), file.read()
        if checksum != _checksum(body):
            return None
        stored_key, variables, paths, absent, listings, answer = marshal.loads(body)
    except (OSError, ValueError, EOFError, TypeError):
        return None
    unchanged = (
        stored_key == key
        and all(os.environ.get(name) == value for name, value in variables.items())
        and all(file_signature(path) == seen for path, seen in paths.items())
        # Most of the files are absent, and `access` finds that out without an exception.
        and not any(map(os.access, absent, [os.F_OK] * len(absent)))
        and all(listing(*asked) == seen for asked, seen in listings.items())
    )
    return answer if unchanged else None


def remember(folder: str, key: str, inputs: Inputs, answer: object) -> None:
    """Store an answer made of plain values. With no usable cache the shim is only slower."""
    key = _full_key(key)
    paths = {path: seen for path, seen in inputs.files.items() if seen}
    absent = [os.fsencode(path) for path, seen in inputs.files.items() if not seen]
    body = marshal.dumps((key, inputs.variables, paths, absent, inputs.listings, answer))  # type: ignore[arg-type]
    with libraries.contextlib.suppress(OSError):
        entries = files.private_directory(os.path.join(folder, ENTRIES))
        if len(names := os.listdir(entries)) >= MAX_ENTRIES:
            for name in names:
                os.unlink(os.path.join(entries, name))
        files.publish(_entry(folder, key), _checksum(body).to_bytes(8) + body, durable=False)


def sweep_due(folder: str, history: str) -> bool:
    """Whether the history has changed since it was last swept, or an hour has passed."""
    if not (changed := file_signature(history)):
        return False
    swept = file_signature(os.path.join(folder, SWEPT))
    return not swept or changed[0] > swept[0] or abs(time.time() - swept[0] / 1e9) > 3600


def mark_swept(folder: str) -> None:
    with libraries.contextlib.suppress(OSError):
        files.publish(os.path.join(files.private_directory(folder), SWEPT), b"", durable=False)


def _checksum(body: bytes) -> int:
    return (int.from_bytes(body) + 1) % (2**61 - 1)
