"""Ctrl-C and its kin: stop at once between steps, and never in the middle of one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tfshim.errors import Interrupted
from tfshim.libraries import signal

SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]

received: list[int] = []
_ignored: list[int] = []
_listeners: list[Callable[[], None]] = []


def catch() -> None:
    _ignored.extend(number for number in SIGNALS if signal.getsignal(number) == signal.SIG_IGN)
    for number in SIGNALS:
        # Under nohup a hang-up stays ignored. Terraform hears the others even when ignored.
        if number != getattr(signal, "SIGHUP", None) or number not in _ignored:
            signal.signal(number, _on_signal)


def restore_ignored() -> None:
    """Before an exec: what the caller ignores, the real binary inherits as ignored."""
    for number in _ignored:
        signal.signal(number, signal.SIG_IGN)


def only_record() -> None:
    """From here on the process is ending, and nothing may cut its clean-up short."""
    _listeners.append(lambda: None)


def _on_signal(number: int, _frame: object) -> None:
    received.append(number)
    check(len(received) - 1)
    for listener in list(_listeners):
        listener()


@contextmanager
def deferred(listener: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Let a step finish. Each signal is recorded, and reported to `listener`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def check(since: int = 0) -> None:
    """Stop here if a signal arrived, unless an enclosing step has to finish first."""
    if received[since:] and not _listeners:
        only_record()
        raise Interrupted(received[since])
