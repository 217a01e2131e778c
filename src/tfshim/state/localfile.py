"""A local state file, under the same lock that Terraform takes."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

from tfshim.errors import ShimError
from tfshim.files import private_opener
from tfshim.invocation.parse import Invocation

MAX_BYTES = 1024**3
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}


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
    import tenacity

    os.makedirs(os.path.dirname(path), exist_ok=True)
    with FileIO(path, "r+", opener=private_opener) as file:
        parts = re.findall(r"(\d*\.?\d+)([num]?s|m|h)", invocation.value("-lock-timeout"))
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((BlockingIOError, PermissionError)),
            stop=tenacity.stop_after_delay(sum(float(n) * _SECONDS[unit] for n, unit in parts)),
            wait=tenacity.wait_random(0.02, 0.2),
        )
        try:
            if invocation.enabled("-lock", default=True):
                retrying(_lock, file.fileno())
        except tenacity.RetryError:
            raise ShimError(
                f"another process holds the lock on {path}. Wait for it, or pass -lock-timeout."
            ) from None
        yield file


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Terraform ignores flock


def overwrite(file: FileIO, data: bytes) -> None:
    """Replace the contents so that the file is valid JSON before and after each step.

    A rename would be simpler, but a Terraform that waits for the lock has the old file open,
    and would go on to write its state there.
    """
    size = file.seek(0, os.SEEK_END)
    try:
        _write(file, b" " * (len(data) - size))  # a full disk fails here, with nothing lost
    except OSError:
        file.truncate(size)
        raise
    file.seek(0)
    _write_unkillably(file, data.ljust(size))
    file.truncate(len(data))
    os.fsync(file.fileno())


def _write(file: FileIO, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


def _write_unkillably(file: FileIO, data: bytes) -> None:
    """SIGKILL can cut a write between two pages, so a process of another session does it."""
    if sys.platform == "win32":
        _write(file, data)
        return
    if (writer := os.fork()) == 0:
        try:
            os.setsid()
            _write(file, data)
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(writer, 0)[1]:
        raise ShimError(f"writing {file.name} failed. Its backup is in `tfshim history`.")
