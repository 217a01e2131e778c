"""One private directory for the files that must not outlive this run."""

import os

from tfshim import files
from tfshim.libraries import shutil, tempfile

_made: list[str] = []


def path(name: str) -> str:
    """A new place for a file or directory called `name`."""
    if not _made:
        _made.append(os.path.abspath(tempfile.mkdtemp(prefix="tfshim-")))
    return os.path.join(tempfile.mkdtemp(dir=_made[0]), name)


def save(name: str, data: bytes) -> str:
    files.publish(place := path(name), data, durable=False)
    return place


def in_use() -> bool:
    return bool(_made)


def remove() -> None:
    while _made:  # two threads may each have made one
        shutil.rmtree(_made.pop(), ignore_errors=True)
