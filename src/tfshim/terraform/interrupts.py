"""Ctrl-C and its kin: stop at once between steps, and never in the middle of one."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tfshim.errors import Interrupted

SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]

received: list[int] = []
_listeners: list[Callable[[], None]] = []


def catch() -> None:
    for number in SIGNALS:
        # Under nohup a hang-up stays ignored. Terraform hears the others even when ignored.
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _on_signal)


def _on_signal(number: int, _frame: object) -> None:
    received.append(number)
    if not _listeners:
        raise Interrupted(number)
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
        raise Interrupted(received[since])
