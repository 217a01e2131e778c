"""Filters that change what Terraform prints: a phrase as it comes, or all of it in the end."""

import re

from tfshim.output.streams import MAX_LINE

_SHORT = 256  # a piece this short is a whole write, such as a key's echo, and was not cut anywhere


class Withheld:
    """Shows nothing, and keeps it all."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def __call__(self, data: bytes) -> bytes:
        self.kept += data
        return b""


class Replacing:
    """`start` is how each match begins. A line that may end in half a match waits for its rest."""

    def __init__(self, start: bytes, rest: bytes, new: bytes) -> None:
        self._start, self._pattern, self._new = start, re.escape(start) + rest, new
        self._held = b""

    def __call__(self, data: bytes) -> bytes:
        text, self._held = self._held + data, b""
        if len(data) >= _SHORT:
            line = text[text.rfind(b"\n") + 1 :]
            beginnings = tuple(self._start[:size] for size in range(1, len(self._start)))
            if (self._start in line or line.endswith(beginnings)) and len(line) < MAX_LINE:
                text, self._held = text[: -len(line)], line
        return re.sub(self._pattern, lambda _: self._new, text) if self._start in text else text
