"""Waiting for another writer's lock, for as long as the user's -lock-timeout says."""

import re
from collections.abc import Callable
from typing import TypeVar

from tfshim.errors import ShimError
from tfshim.invocation.parse import Invocation
from tfshim.libraries import tenacity
from tfshim.process import interrupts

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
T = TypeVar("T")


class Locked(ShimError):
    def __init__(self) -> None:
        super().__init__(
            "another process holds the lock on the state. Wait for it, or set a lock timeout."
        )


def waiting_for_the_lock(invocation: Invocation, attempt: Callable[[], T]) -> T:
    parts = re.findall(r"(\d*\.?\d+)([num]?s|m|h)", invocation.value("-lock-timeout"))
    try:
        return attempt()  # the first try does without the import
    except Locked:
        if not parts or interrupts.received:
            raise
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda e: isinstance(e, Locked) and not interrupts.received
        ),
        stop=tenacity.stop_after_delay(sum(float(n) * _SECONDS[unit] for n, unit in parts)),
        wait=tenacity.wait_random_exponential(multiplier=0.2, max=3),
        reraise=True,
    )
    return retrying(attempt)
