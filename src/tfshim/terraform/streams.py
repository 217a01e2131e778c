"""What a supervised run prints: passed on as it comes, and kept for the fixes to read."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tfshim import notes

# Takes each piece of output, then b"" at the end, and returns what to show.
Filter = Callable[[bytes], bytes]
MAX_KEPT_ERRORS = 16 * 1024 * 1024  # TF_LOG=trace can write gigabytes; the errors come last
_BEFORE_ERROR = rb"(?m)^(?:\x1b\[[0-9;]*m|\s|\xe2\x95\xb7|\xe2\x94\x82){0,30}"


class Result(NamedTuple):
    status: int  # negative when a signal killed it
    stdout: bytes = b""
    stderr: bytes = b""
    interrupted: bool = False
    withheld: bytes = b""  # errors not shown yet; the pipeline shows what no fix has mended


def hide(_data: bytes) -> bytes:
    return b""


class HoldErrors:
    """Shows stderr up to the first error, and holds the rest back."""

    def __init__(self) -> None:
        self.held = bytearray()
        self._undecided = b""  # colour and blank lines, which may be how an error begins

    def __call__(self, data: bytes) -> bytes:
        if self.held:
            self.held += data
            return b""
        text = self._undecided + data
        found = data and re.search(_BEFORE_ERROR + rb"(?:(Error: )|\Z)", text)
        start = found.start() if found else len(text)
        self._undecided = text[start:]
        if found and found[1]:
            self.held += text[start:]
        return text[:start]


class Stream:
    def __init__(self, destination: int, show: Filter | None) -> None:
        self.destination = destination
        self.show = show
        self.kept = bytearray()

    def feed(self, data: bytes) -> None:
        self.kept += data
        if self.destination == notes.STDERR and len(self.kept) > 2 * MAX_KEPT_ERRORS:
            del self.kept[:-MAX_KEPT_ERRORS]
        notes.write(self.destination, self.show(data) if self.show else data)
