"""Run the real binary as a child that behaves as if it had been started directly."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from tfshim.terraform import interrupts
from tfshim.terraform.companion import Companion
from tfshim.terraform.streams import Stream

assert sys.platform != "win32"

# A CI runner or `timeout` may signal the process and then its group. That is one interrupt.
COALESCE_SECONDS = 0.1


def supervise(
    argv: list[str], environ: dict[str, str], stdin: int | None, streams: list[Stream]
) -> int:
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
        companion = Companion(shared, channels)
        stack.callback(companion.dismiss)
        try:
            process = subprocess.Popen(
                argv,
                env=environ,
                stdin=stdin,
                stdout=channels[0][1],
                stderr=channels[1][1],
                close_fds=False,  # -var-file=<(…) arrives as an inherited descriptor
                start_new_session=not shared,
            )
        finally:
            for _, writer in channels:
                os.close(writer)
        companion.watch(process.pid)

        due = None
        while process.poll() is None:
            timeout = None if due is None else max(0, due - time.monotonic())
            ready = select.select([*readers, wake], [], [], timeout)[0]
            _relay(readers, ready)
            if wake in ready and signal.SIGWINCH in os.read(wake, 1024):
                for reader, stream in readers.items():
                    _copy_size(stream.destination, reader)
            if due is None and len(interrupts.received) > handled:
                due = time.monotonic() + COALESCE_SECONDS
            elif due is not None and time.monotonic() >= due:
                due, handled = None, len(interrupts.received)
                companion.interrupt_terraform()
        # Take only what is there: a daemon that Terraform started may hold a stream open.
        while ready := select.select(list(readers), [], [], 0)[0]:
            _relay(readers, ready)
    return process.returncode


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
        import tty

        with suppress(OSError):
            reader, writer = os.openpty()
            tty.setraw(writer)
            _copy_size(destination, reader)
            return reader, writer
    return os.pipe()


def _copy_size(source: int, target: int) -> None:
    import termios

    with suppress(termios.error):
        termios.tcsetwinsize(target, termios.tcgetwinsize(source))
