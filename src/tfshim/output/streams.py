"""What a supervised run prints: passed on as it comes, with its end kept for the fixes to read."""

from collections.abc import Callable

from tfshim import notes
from tfshim.libraries import re

# Takes each piece of output, then b"" at the end, and returns what to show.
Filter = Callable[[bytes], bytes]
MAX_KEPT = 4 * 1024 * 1024  # a log can have gigabytes; errors and totals come last
MAX_LINE = 64 * 1024
COLOUR = rb"(?:\x1b\[[0-9;]*m)*+"
_BEFORE_ERROR = rb"(?:\x1b\[[0-9;]*m|\s|\xe2\x95\xb7|\xe2\x94\x82){0,30}"


def hide(_data: bytes) -> bytes:
    return b""


def chained(first: Filter, then: Filter | None) -> Filter:
    def both(data: bytes) -> bytes:
        shown = first(data)
        if not then:
            return shown
        return (then(shown) if shown else b"") + (b"" if data else then(b""))

    return both


class WholeLines:
    """Shows everything, and gives `read` the lines as they end. It cuts overlong ones short."""

    def __init__(self, read: Callable[[bytes], None]) -> None:
        self.read = read
        self._partial = b""

    def __call__(self, data: bytes) -> bytes:
        lines, newline, rest = (data or b"\n").rpartition(b"\n")
        if newline:
            self.read(self._partial + lines + newline)
            self._partial = b""
        self._partial += rest[: MAX_LINE - len(self._partial)]
        return data


class OncePlanned:
    """Calls `act` when a plan has been printed and nothing is applied yet.

    That is when the question comes, under Terraform's lock, or when the guard's own plan has ended.
    The end of the last run counts too, so `act` must do nothing the second time.
    """

    def __init__(self, act: Callable[[bool], None]) -> None:
        self.act = act  # it is told whether the lock is held
        self._recent = b""

    def __call__(self, data: bytes) -> bytes:
        self._recent = (self._recent + data[-64:])[-64:]
        if not data or b"Enter a value:" in self._recent:
            self.act(bool(data))
        return data


class HoldErrors:
    """Shows stderr up to the first error, and holds the rest back."""

    def __init__(self) -> None:
        self.held = bytearray()
        self._undecided = b""  # colour and blank lines, which may be how an error begins

    def __call__(self, data: bytes) -> bytes:
        if len(self.held) > MAX_KEPT:  # that was a log, and no error that a fix could mend
            data, self.held = bytes(self.held) + data, bytearray()
            return data
        if self.held:
            self.held += data
            return b""
        text, self._undecided = self._undecided + data, b""
        if b"Error: " in text and (found := re.search(rb"(?m)^%bError: " % _BEFORE_ERROR, text)):
            self.held += text[found.start() :]
            return text[: found.start()]
        if data and (
            found := re.compile(rb"(?m)^%b\Z" % _BEFORE_ERROR).search(text, len(text) - 300)
        ):
            text, self._undecided = text[: found.start()], text[found.start() :]
        return text


class Stream:
    def __init__(
        self, destination: int, show: Filter | None, watchers: tuple[Filter, ...] = ()
    ) -> None:
        self.destination = destination
        self.watchers = watchers
        self.show = show
        self.kept = bytearray()

    def feed(self, data: bytes) -> None:
        self.kept += data
        del self.kept[:-MAX_KEPT]
        for watcher in self.watchers:
            watcher(data)
        notes.write(self.destination, self.show(data) if self.show else data)
