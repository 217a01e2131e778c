"""A local state file, under the same lock that Terraform takes."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO

from tfshim.errors import ShimError
from tfshim.files import discard, private_opener, publish
from tfshim.invocation.parse import Invocation
from tfshim.libraries import fcntl, msvcrt
from tfshim.state.locks import Locked, waiting_for_the_lock

MAX_BYTES = 1024**3
# Whatever its -lock-timeout, Terraform waits only for a lock whose holder has left an id.
_LOCK_INFO = b'{"ID": "tfshim", "Operation": "edit", "Who": "tfshim"}'
_held: set[str] = set()


def read(path: str) -> bytes:
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ShimError(f"{path} is over tfshim's limit of 1 GiB. Split the state.")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def is_legacy(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return bool(re.match(rb'\s*\{\s*"version":\s*[123]\b', file.read(100)))


@contextmanager
def locked(path: str, invocation: Invocation) -> Iterator[FileIO]:
    """Open the file for an edit, with the user's -lock and -lock-timeout."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with FileIO(path, "r+", opener=private_opener) as file, ExitStack() as stack:
        if invocation.enabled("-lock", default=True):
            waiting_for_the_lock(invocation, lambda: _lock(file.fileno()))
            with suppress(OSError):
                publish(info := _info_path(path), _LOCK_INFO, mode=0o644, durable=False)
                stack.callback(discard, info)
        yield file


@contextmanager
def held(path: str) -> Iterator[None]:
    """Make an empty file, and hold its lock. The system lets go of that when the process dies."""
    with FileIO(path, "r+", opener=private_opener) as file:
        with suppress(OSError, Locked):  # not every file system has locks
            _lock(file.fileno())
        _held.add(path)
        try:
            yield
        finally:
            _held.remove(path)


def is_held(path: str) -> bool:
    if path in _held:  # a process can take its own lock, and would lose it on closing the file
        return True
    try:
        with FileIO(path, "r+") as file:
            _lock(file.fileno())
    except Locked:
        return True
    except OSError:
        pass
    return False


def is_being_written(path: str) -> bool:
    """Whether a Terraform holds the lock. Its lock is tried only if it has left word of itself."""
    return os.path.exists(_info_path(path)) and is_held(path)


def _info_path(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name.removeprefix('.')}.lock.info")


def is_at(file: FileIO, path: str) -> bool:
    """Terraform removes a file that it made and left empty, and editors replace one."""
    return os.path.exists(path) and os.path.samestat(os.fstat(file.fileno()), os.stat(path))


def _lock(descriptor: int) -> None:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Terraform ignores flock
    except (BlockingIOError, PermissionError):
        raise Locked from None


def holds(file: FileIO, pieces: Iterable[bytes | memoryview]) -> bool:
    # A fresh buffer, on the same descriptor: closing another one would drop the lock.
    with open(file.fileno(), "rb", closefd=False) as fresh:
        fresh.seek(0)
        return all(fresh.read(len(piece)) == piece for piece in pieces) and not fresh.read(1)


def overwrite(file: FileIO, pieces: Callable[[], Iterable[bytes | memoryview]]) -> None:
    """Replace the contents, in place.

    A rename would be simpler, but a Terraform that waits for the lock has the old file open,
    and would go on to write its state there.
    """
    old, new = file.seek(0, os.SEEK_END), sum(map(len, pieces()))
    growth = memoryview(b" " * (new - old))
    try:  # a full disk fails here, while the file is still the old state
        while growth:
            growth = growth[os.write(file.fileno(), growth) :]
    except OSError:
        os.ftruncate(file.fileno(), old)
        raise

    def write() -> None:
        with open(file.fileno(), "r+b", closefd=False) as fresh:
            fresh.seek(0)
            fresh.writelines(pieces())
        os.ftruncate(file.fileno(), new)
        os.fsync(file.fileno())

    if not unkillably(write):
        raise ShimError(f"writing {file.name} failed. Its backup is in `tfshim history`.")


def unkillably(step: Callable[[], None]) -> bool:
    """Do it in a process of another session, which finishes even if the shim is killed."""
    if sys.platform == "win32":
        step()
        return True
    if (child := os.fork()) == 0:
        try:
            os.setsid()
            step()
            os._exit(0)
        finally:
            os._exit(1)
    return not os.waitpid(child, 0)[1]
