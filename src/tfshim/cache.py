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
_MOST_READ = 64 * 1024 * 1024
_Excerpts = dict[str, tuple[tuple[int, ...] | None, int]]  # for each path, its signature too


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
        self.excerpts: dict[tuple[str, tuple[str, ...], str], _Excerpts] = {}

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

    def mentions(self, folder: str, suffixes: tuple[str, ...], words: str) -> None:
        """The answer rests on these files only where they have one of these words, joined by |."""
        paths = (os.path.join(folder, name) for name in listing(folder, suffixes))
        seen = {path: (file_signature(path), _excerpt(path, words)) for path in paths}
        self.excerpts.setdefault((folder, suffixes, words), seen)


def _excerpt(path: str, words: str) -> int:
    """A checksum of what can bear on a setting in `terraform {}`, or 0 where nothing can.

    Most edits leave that alone, and the next call then need not parse anything.
    """
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_READ)
    except OSError:
        return -1
    places = [
        at for word in words.encode().split(b"|") for at in (data.find(word), data.rfind(word))
    ]
    if not (places := [at for at in places if at >= 0]):
        # A .tofu file hides its namesake, and other encodings hide the words.
        return _checksum(data) if ".tofu" in os.path.basename(path) or b"\0" in data else 0
    start, end = data.rfind(b"\nterraform {", 0, min(places)) + 1, data.find(b"\n", max(places))
    plain = path.endswith(".tf") and b"/*" not in data[:end] and b"<<" not in data[:end]
    return _checksum(data[start:end] if plain and data[:end].rstrip().endswith(b'"') else data)


def _still_mention(asked: tuple[str, tuple[str, ...], str], seen: _Excerpts) -> bool:
    folder, suffixes, words = asked
    for name in listing(folder, suffixes):
        signature, excerpt = seen.pop(path := os.path.join(folder, name), (None, 0))
        if file_signature(path) != signature and _excerpt(path, words) != excerpt:
            return False
    return not any(excerpt for _, excerpt in seen.values())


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
        stored_key, variables, paths, absent, listings, excerpts, answer = marshal.loads(body)
    except (OSError, ValueError, EOFError, TypeError):
        return None
    unchanged = (
        stored_key == key
        and all(os.environ.get(name) == value for name, value in variables.items())
        and all(file_signature(path) == seen for path, seen in paths.items())
        # Most of the files are absent, and `access` finds that out without an exception.
        and not any(map(os.access, absent, [os.F_OK] * len(absent)))
        and all(listing(*asked) == seen for asked, seen in listings.items())
        and all(_still_mention(asked, seen) for asked, seen in excerpts.items())
    )
    return answer if unchanged else None


def remember(folder: str, key: str, inputs: Inputs, answer: object) -> None:
    """Store an answer made of plain values. With no usable cache the shim is only slower."""
    key = _full_key(key)
    paths = {path: seen for path, seen in inputs.files.items() if seen}
    absent = [os.fsencode(path) for path, seen in inputs.files.items() if not seen]
    watched = inputs.variables, paths, absent, inputs.listings, inputs.excerpts
    body = marshal.dumps((key, *watched, answer))  # type: ignore[arg-type]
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
    return hash(int.from_bytes(body) + 1)  # for a number, the remainder by a large prime
