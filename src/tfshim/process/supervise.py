"""Run the real binary as a child that behaves as if it had been started directly."""

import os
import select
import sys
import time
from contextlib import ExitStack, suppress

from tfshim import spawn
from tfshim.libraries import signal, termios, tty
from tfshim.output.streams import Stream
from tfshim.process import held_input, interrupts
from tfshim.process.watchdog import Watchdog

assert sys.platform != "win32"

# A CI runner or `timeout` may signal the process and then its group. That is one interrupt.
COALESCE_SECONDS = 0.1


def supervise(
    argv: list[str],
    environ: dict[str, str],
    stdin: int | None,
    streams: list[Stream],
    dialogue: "held_input.Dialogue | None",
    alone: bool,
) -> int:
    """`alone` says that the process itself is the one that listens for an interrupt."""
    # With a terminal, Terraform must stay in the foreground group to read its prompts.
    shared = _has_terminal()
    with ExitStack() as stack:
        stack.enter_context(interrupts.deferred())
        wake = _wake_on_signals(stack)
        channels = [_channel(stream.destination) for stream in streams]
        readers = {reader: stream for (reader, _), stream in zip(channels, streams, strict=True)}
        for reader in readers:
            stack.callback(os.close, reader)
        handled = len(interrupts.received)
        watchdog = Watchdog(shared, alone, channels, [dialogue.stdin.writer] if dialogue else [])
        stack.callback(watchdog.dismiss)
        try:
            source = dialogue.stdin.reader if dialogue else stdin
            ends = (source, channels[0][1], channels[1][1])
            child = spawn.connected(argv, environ, ends, own_group=not shared)
        finally:
            for _, writer in channels:
                os.close(writer)
        watchdog.watch(child)

        due, turn = None, _Turn(dialogue, channels[0][0], streams[1])
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            deadlines = [moment for moment in (due, turn.due) if moment is not None]
            timeout = max(0, min(deadlines) - time.monotonic()) if deadlines else None
            ready = select.select([*readers, wake], [], [], timeout)[0]
            _relay(readers, ready)
            turn.after(ready)
            if wake in ready and signal.SIGWINCH in os.read(wake, 1024):
                for reader, stream in readers.items():
                    _copy_size(stream.destination, reader)
            if due is None and len(interrupts.received) > handled:
                due = time.monotonic() + COALESCE_SECONDS
            elif due is not None and time.monotonic() >= due:
                due, handled = None, len(interrupts.received)
                watchdog.interrupt_terraform()
        # Take only what is there: a daemon that Terraform started may hold a stream open.
        while ready := select.select(list(readers), [], [], 0)[0]:
            _relay(readers, ready)
    return os.waitstatus_to_exitcode(ended[1])


class _Turn:
    """Lets a dialogue take its next step, but only when it has seen all that was printed."""

    def __init__(self, dialogue: "held_input.Dialogue | None", stdout: int, stderr: Stream) -> None:
        self.dialogue, self.stdout, self.stderr = dialogue, stdout, stderr
        self.pause: float | None = 0
        self.due: float | None = 0 if dialogue else None

    def after(self, ready: list[int]) -> None:
        if not self.dialogue:
            return
        if self.stdout in ready:
            self.due = time.monotonic() + (self.pause or 0)
        elif self.due is not None and time.monotonic() >= self.due:
            self.dialogue.stdin.prompted = bytes(self.stderr.kept[-1:]) not in (b"", b"\n")
            self.pause = next(self.dialogue.steps, None)
            self.due = None if self.pause is None else time.monotonic() + self.pause


def _relay(readers: dict[int, Stream], ready: list[int]) -> None:
    for reader in [reader for reader in readers if reader in ready]:
        try:
            data = os.read(reader, 1 << 16)
        except OSError:  # how a pseudo-terminal reports its end
            data = b""
        if data:
            readers[reader].feed(data)
        else:
            del readers[reader]


def _wake_on_signals(stack: ExitStack) -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    stack.callback(os.close, reader)
    stack.callback(os.close, writer)
    stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer, warn_on_full_buffer=False))
    for number in (signal.SIGCHLD, signal.SIGWINCH):
        signal.signal(number, lambda *_: None)
    return reader


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _channel(destination: int) -> tuple[int, int]:
    """A pipe, or for a terminal another one of its size, since Terraform wraps to fit."""
    if os.isatty(destination):
        with suppress(OSError):
            reader, writer = os.openpty()
            tty.setraw(writer)
            _copy_size(destination, reader)
            return reader, writer
    return os.pipe()


def _copy_size(source: int, target: int) -> None:
    with suppress(termios.error):
        termios.tcsetwinsize(target, termios.tcgetwinsize(source))
