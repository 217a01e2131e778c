"""`-var-file=<(…)` can be read only once. It is copied only when a second reader needs it."""

import os
from collections.abc import Callable
from contextlib import suppress

from tfshim import scratch
from tfshim.invocation.parse import SETTINGS_FLAGS, Flag, Invocation

_FLAGS = (*SETTINGS_FLAGS, "-target-file", "-exclude-file")
_copies: dict[str, str] = {}


def keep(invocation: Invocation, directory: str) -> Invocation:
    """Copy the pipes that this command line names. Every later run then reads the copies."""
    return _copied(
        invocation, directory, lambda p: _is_stdin(p) or not (os.path.isfile(p) or os.path.isdir(p))
    )


def keep_stdin(invocation: Invocation, directory: str) -> Invocation:
    """Copy `-var-file=/dev/stdin`, for a run that gets another stdin."""
    return _copied(invocation, directory, _is_stdin)


def _is_stdin(path: str) -> bool:
    return path in ("/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


def _copied(invocation: Invocation, directory: str, wanted: Callable[[str], bool]) -> Invocation:
    for flag in invocation.only(*_FLAGS):
        path = os.path.join(directory, name := flag.value or "")
        if name not in _copies and wanted(path):
            with suppress(OSError), open(path, "rb") as file:  # else Terraform reports it
                _copies[name] = scratch.save(os.path.basename(name), file.read())
    return swapped(invocation)


def swapped(invocation: Invocation) -> Invocation:
    def copy(flag: Flag, value: str) -> str:
        return _copies.get(value, value) if flag.name in _FLAGS else value

    return invocation.with_values(copy) if _copies else invocation
