"""Saved plans as files. From 0.12 on they are zip archives."""

import os
import re

from tfshim import scratch
from tfshim.errors import ShimError


def is_plan(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(6).startswith((b"PK", b"tfplan"))


def prior_state(path: str) -> bytes:
    """The state that the plan was made from, as the providers upgraded and refreshed it."""
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read("tfstate")
    except (zipfile.BadZipFile, KeyError):
        raise ShimError(f"{path} is not a plan that tfshim can read. Plan again.") from None


def detached(path: str) -> str:
    """A copy with no lineage. Old `show` calls any plan stale that is not of the default state."""
    import zipfile

    state = re.sub(rb'"lineage": "[^"]*"', b'"lineage": ""', prior_state(path), count=1)
    copy = scratch.path("tfplan")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, state if name == "tfstate" else source.read(name))
    return copy


def is_first(path: str) -> bool:
    """Whether the plan was made when there was no state. The lineage stands near the start."""
    return b'"lineage": ""' in prior_state(path)[:200]
