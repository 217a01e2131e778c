"""What the shim writes. Its own words go to stderr, always."""

import io
import os
import sys
from collections.abc import Iterable

from tfshim.libraries import select

STDOUT, STDERR = 1, 2


def stdin_is_a_terminal() -> bool:
    if sys.platform == "win32" and os.isatty(0):  # there the null device counts as one too
        with open(0, "rb", buffering=0, closefd=False) as stdin:
            return isinstance(stdin, io._WindowsConsoleIO)
    return os.isatty(0)


def write(descriptor: int, data: bytes) -> None:
    """Write all of `data`. A reader that went away must not stop an apply halfway."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[_write_some(descriptor, rest) :]
        except BlockingIOError:  # Node.js, for one, hands over non-blocking pipes
            select.select([], [descriptor], [])
        except OSError:
            return


def _write_some(descriptor: int, data: memoryview) -> int:
    if sys.platform == "win32" and os.isatty(descriptor):  # a console takes UTF-16, not bytes
        console = (sys.stdout if descriptor == STDOUT else sys.stderr).buffer
        console.write(data)
        console.flush()
        return len(data)
    return os.write(descriptor, data)


def line(text: str) -> bytes:
    return f"tfshim: {text}\n".encode(errors="backslashreplace")


def say(text: str) -> None:
    write(STDERR, line(text))


def note(fix_id: str, text: str) -> None:
    say(f"[{fix_id}] {text}")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(things: Iterable[object], most: int = 5) -> str:
    names = list(dict.fromkeys(map(str, things)))
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
