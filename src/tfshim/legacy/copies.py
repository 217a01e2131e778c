"""Copies of another directory's files, in the working directory for the length of one command.

A copy's name holds the checksum of its content, so nothing else is ever taken for one. Commands
that need the same copies share them, and each holds a shared lock. The last to leave removes them.
"""

import os
import re
import signal
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from tfshim import files, notes, prescan
from tfshim.errors import Refusal, describe
from tfshim.invocation.parse import flag
from tfshim.libraries import fcntl, msvcrt
from tfshim.process import interrupts
from tfshim.process.call import Call
from tfshim.state import locks

ID = "directory-operand"
START = "tfshim-"
# The number keeps the order of override files, and the underscore the meaning of `override.tf`.
PREFIX = START + r"\d{5}-([0-9a-f]{8})_"
PATIENCE = "20s"  # unless -lock-timeout says how long to wait for another command's copies


def named(originals: Iterable[tuple[str, bytes]]) -> tuple[tuple[str, bytes], ...]:
    return tuple(
        (f"{START}{number:05}-{zlib.crc32(data):08x}_{name}", data)
        for number, (name, data) in enumerate(originals)
    )


def is_copy(name: str) -> bool:
    return bool(re.match(PREFIX, name))


@contextmanager
def placed(call: Call) -> Iterator[None]:
    """Have the call's copies in its directory, once no other command needs different ones there."""
    wanted = dict(call.borrowed.copies if call.borrowed else ())
    if not wanted:
        yield
        return
    # Only the block at the end unwinds these. If a signal cuts in before it, the sweeper remains.
    lock, sweeper = ExitStack(), ExitStack()
    try:
        if sys.platform != "win32":
            _start_a_sweeper(sweeper, call.directory, wanted)
        _in_turn(call, ID, lambda: _take(lock, call.directory, wanted))
        yield
    finally:
        with interrupts.deferred(), sweeper, suppress(locks.Locked, OSError, _Edited):
            lock.close()
            _sweep(call.directory, wanted)


def clear(call: Call, fix_id: str, wait: bool) -> int:
    """Remove the copies that no command is using, and count them."""
    before = _present(call.directory)
    if wait and before:
        _in_turn(call, fix_id, lambda: _sweep(call.directory, {}))
    else:
        with suppress(locks.Locked, OSError, _Edited):
            _sweep(call.directory, {})
    return len(before - _present(call.directory))


class _Edited(Exception):
    pass


def _in_turn(call: Call, fix_id: str, attempt: Callable[[], object]) -> None:
    timeout = call.invocation.value("-lock-timeout") or PATIENCE
    try:
        with suppress(locks.Locked):
            attempt()
            return
        notes.note(fix_id, f"waiting up to {timeout} for another command in this directory")
        locks.waiting_for_the_lock(call.invocation.adding(flag("-lock-timeout", timeout)), attempt)
    except locks.Locked:
        raise Refusal(
            fix_id,
            f"another command is running in {call.directory} with copies of the configuration "
            "that it named, and Terraform would read those too. Run the two in turn or from "
            "different directories, or allow more time with -lock-timeout.",
        ) from None
    except _Edited as edited:
        raise Refusal(
            fix_id,
            f"{edited} was a copy that tfshim made, and has been edited since. Carry the edit over "
            "to the original, and delete the copy.",
        ) from None
    except OSError as error:
        raise Refusal(
            fix_id,
            f"cannot manage copies of the configuration in {call.directory} ({describe(error)}). "
            "Run this from a directory that you can write to.",
        ) from None


def _take(holder: ExitStack, folder: str, wanted: dict[str, bytes]) -> None:
    with interrupts.deferred(), ExitStack() as stack:
        stack.callback(os.close, lock := _open(folder, os.O_CREAT))
        if alone := _lock(lock, folder, shared=False):
            _remove(folder, {})
            for name, data in wanted.items():
                with open(os.path.join(folder, name), "xb", opener=files.private_opener) as file:
                    file.write(data)
        # Windows shares no locks. Elsewhere a rival can get in while the lock changes its kind.
        held = alone if sys.platform == "win32" else _lock(lock, folder, shared=True)
        if not (held and _present(folder) == wanted.keys() and all(_whole(folder, wanted))):
            raise locks.Locked
        holder.push(stack.pop_all())


def _whole(folder: str, wanted: dict[str, bytes]) -> Iterator[bool]:
    return (os.path.getsize(os.path.join(folder, n)) == len(data) for n, data in wanted.items())


def _sweep(folder: str, own: dict[str, bytes]) -> None:
    """Remove the copies and the lock's file. Raises Locked while a command is using them."""
    try:
        lock = _open(folder, 0)
    except FileNotFoundError:
        return
    path = os.path.join(folder, prescan.COPIES_LOCK)
    try:
        if not _lock(lock, folder, shared=False):
            raise locks.Locked
        _remove(folder, own)
        if sys.platform != "win32":
            os.unlink(path)
    except OSError:  # where a file system has no locks, no copy was ever made
        if not _present(folder):
            files.discard(path)
        raise
    finally:
        os.close(lock)
    if sys.platform == "win32":  # there an open file stays, also one that a rival has just opened
        files.discard(path)


def _remove(folder: str, own: dict[str, bytes]) -> None:
    """What is left of a configuration would plan to destroy the rest, so it is all or none."""
    paths = {name: os.path.join(folder, name) for name in _present(folder)}
    for name, path in paths.items():
        with open(path, "rb") as file:
            data = file.read()
        # A copy is empty if its writer was killed. `fmt` may have been at one that was in use.
        if data and name not in own and re.findall(PREFIX, name)[0] != f"{zlib.crc32(data):08x}":
            raise _Edited(path)
    for path in paths.values():
        os.unlink(path)


def _present(folder: str) -> set[str]:
    return set(filter(is_copy, os.listdir(folder)))


def _open(folder: str, flags: int) -> int:
    flags |= os.O_RDWR | getattr(os, "O_NOFOLLOW", 0)
    return os.open(os.path.join(folder, prescan.COPIES_LOCK), flags, 0o666)


def _lock(descriptor: int, folder: str, shared: bool) -> bool:
    """The system lets go of it when its holders die. One on a file that was removed is no lock."""
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        there = os.stat(os.path.join(folder, prescan.COPIES_LOCK))
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
    return os.path.samestat(os.fstat(descriptor), there)


if sys.platform != "win32":

    def _start_a_sweeper(stack: ExitStack, folder: str, own: dict[str, bytes]) -> None:
        """Fork a process that sweeps if the shim is killed, even with its whole process group.

        The watchdog inherits the pipe and the lock, so the copies stay until Terraform has stopped.
        """
        ended, alive = os.pipe()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        if not (sweeper := os.fork()):
            try:
                os.dup2(ended, 0)
                os.closerange(1, 1024)  # a caller waits for the end of the shim's output
                os.read(0, 1)
                for _ in range(20):  # a dying process may close the pipe before the lock
                    with suppress(locks.Locked):
                        _sweep(folder, own)
                        break
                    time.sleep(0.05)
            finally:
                os._exit(0)
        os.setpgid(sweeper, sweeper)
        os.close(ended)
        stack.callback(os.close, alive)
        stack.callback(os.waitpid, sweeper, 0)
        stack.callback(os.kill, sweeper, signal.SIGKILL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
