"""Saved plans as files. From 0.12 on they are zip archives."""

import os
import re

from tfshim import scratch
from tfshim.errors import ShimError
from tfshim.terraform import backend


def is_plan(path: str) -> bool:
    return _head(path).startswith((b"PK", b"tfplan"))


def _head(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(100)


def prior_state(path: str, size: int = -1) -> bytes:
    """The state that the plan was made from, as the providers upgraded and refreshed it."""
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive, archive.open("tfstate") as member:
            return member.read(size)
    except (zipfile.BadZipFile, KeyError, OSError):
        raise ShimError(f"{path} is not a plan that tfshim can read. Plan again.") from None


def detached(path: str) -> str:
    """A copy with no lineage. Before 1.1, `show` calls the plan of any other state stale."""
    import zipfile

    state = re.sub(rb'"lineage": "[^"]*"', b'"lineage": ""', prior_state(path), count=1)
    copy = scratch.path("tfplan")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, state if name == "tfstate" else source.read(name))
    return copy


def stamp(path: str) -> backend.Stamp:
    """Which state the plan was made from. The lineage is empty if there was none."""
    return backend.stamp_of(prior_state(path, backend.HEAD_BYTES), path)


def is_first(path: str) -> bool:
    """Whether this is a plan of 0.12 or later that was made when there was no state."""
    try:
        return not stamp(path).lineage
    except ShimError:
        return False
