"""Terraform's stdin, while the shim stands between it and the user's own.

The user's input is read only when something waits for it, so the rest stays for the next reader.
"""

import os
import select
import sys
import termios
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import TypeVar

from tfshim.records import NamedTuple

assert sys.platform != "win32"

T = TypeVar("T")
# Work that runs beside Terraform. It yields how long stdout has to be quiet before it goes on,
# or None to sleep until Terraform prints something.
Steps = Generator[float | None, None, T]
TICK = 0.01
MAX_LINE = 1024 * 1024
_LOCAL_MODES = 3  # their place in a terminal's attributes


class HeldInput:
    def __init__(self) -> None:
        # Terraform hides a sensitive value only if its stdin is a terminal.
        self.terminal = os.isatty(0)
        if self.terminal:
            self.writer, self.reader = os.openpty()
        else:
            self.reader, self.writer = os.pipe()
        self.closed = False
        self.prompted = False  # whether stderr ends in an unfinished line, as a prompt does
        self._hiding = False

    def __enter__(self) -> "HeldInput":
        return self

    def __exit__(self, *_: object) -> None:
        self._hide_typing(False)
        self.close()
        os.close(self.reader)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            os.close(self.writer)

    def write(self, data: bytes) -> None:
        """At a terminal, no data at all is Ctrl-D."""
        if self.terminal and not data.endswith(b"\n") and self._mode(termios.ICANON):
            data += b"\x04"  # this sends a line that has no end yet
        os.write(self.writer, data)

    def send(self, data: bytes, patience: float = float("inf")) -> Steps[bool]:
        """Write, and wait until it has been read. A terminal drops what nobody reads in time."""
        self.write(data)
        pause = TICK / 20
        while _readable(self.reader):
            if patience <= 0:
                termios.tcflush(self.reader, termios.TCIFLUSH)
                return False
            yield pause
            patience, pause = patience - pause, min(2 * pause, TICK)
        yield 0  # so that all that was printed before the read has been seen
        return True

    def users_line(self) -> Steps[bytes]:
        """The user's next line. It has no newline where the input ended."""
        line = bytearray()
        with suppress(OSError):
            while not line.endswith(b"\n") and len(line) < MAX_LINE:
                while not user_has_input():
                    yield self.tick() or TICK
                if not (byte := os.read(0, 1)):
                    break
                line += byte
        return bytes(line)

    def tick(self) -> float | None:
        """Keep the user's terminal in step with this one. Returns when to do so again."""
        if not self.terminal:
            return None
        while _readable(self.writer):  # the user's terminal has echoed this already
            os.read(self.writer, 4096)
        self._hide_typing(not self._mode(termios.ECHO))
        return TICK

    def wanted_by_a_helper(self) -> bool:
        """Whether a person has typed, and a program such as a credential helper waits for it."""
        if not (self.terminal and user_has_input()):
            return False
        if sys.platform != "linux" or self.prompted or self._hiding:
            return True
        # On Linux, reading no bytes from a terminal fails while another process waits on it.
        own = os.open(os.ttyname(self.reader), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            os.read(own, 0)
        except BlockingIOError:
            return True
        finally:
            os.close(own)
        return False

    def _mode(self, mode: int) -> bool:
        return bool(termios.tcgetattr(self.reader)[_LOCAL_MODES] & mode)

    def _hide_typing(self, hide: bool) -> None:
        if hide != self._hiding:
            with suppress(termios.error):
                modes = termios.tcgetattr(0)
                if bool(modes[_LOCAL_MODES] & termios.ECHO) == hide:
                    modes[_LOCAL_MODES] ^= termios.ECHO
                    termios.tcsetattr(0, termios.TCSANOW, modes)
                    self._hiding = hide

    def replay(self, lines: list[bytes]) -> Steps[None]:
        """Give the lines that an earlier run got, then the rest of the user's, and record those."""
        for line in list(lines):
            yield from self.send(line)
        while line := (yield from self.users_line()):
            lines.append(line)
            yield from self.send(line)
        self.close()


class Dialogue(NamedTuple):
    stdin: HeldInput
    steps: Iterator[float | None]


def user_has_input() -> bool:
    with suppress(OSError):
        if os.tcgetpgrp(0) != os.getpgrp():
            return False  # the job is in the background, and the typing is for the shell
    return _readable(0)


def _readable(descriptor: int) -> bool:
    return bool(select.select([descriptor], [], [], 0)[0])
