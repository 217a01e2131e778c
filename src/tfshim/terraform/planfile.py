"""Saved plans as files. From 0.12 on they are zip archives."""

import os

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
