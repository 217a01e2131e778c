"""Saved plans as files. From 0.12 on they are zip archives."""

import functools
import os
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from tfshim import cache, prescan, scratch
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.libraries import hashlib, zipfile
from tfshim.output.plan_text import PlannedChange
from tfshim.records import NamedTuple

DESTROY, REFRESH_ONLY = 1, 2
_UPDATE, _CREATING, _DELETING = 3, (1, 6, 7, 9), (5, 6, 7)


def is_plan(path: str) -> bool:
    return _head(path).startswith((b"PK", b"tfplan"))


def is_encrypted(path: str) -> bool:
    """OpenTofu wraps an encrypted plan in JSON."""
    return bool(re.match(rb'\{"(meta|encrypted_data)":', _head(path)))


def _head(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(100)


def prior_state(path: str, size: int = -1) -> bytes:
    """The state that the plan was made from, as the providers upgraded and refreshed it."""
    return _member(path, "tfstate", size)


def stored_state(path: str) -> bytes:
    """That state before it was refreshed, but after its moves. Nothing before 0.15.4."""
    try:
        return _member(path, "tfstate-prev")
    except ShimError:
        return b""


def _member(path: str, name: str, size: int = -1) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(name) as member:
            return member.read(size)
    except (zipfile.BadZipFile, KeyError, OSError):
        raise ShimError(f"{path} is not a plan that tfshim can read. Plan again.") from None


def detached(path: str) -> str:
    """A copy with no lineage. Before 1.1, `show` calls the plan of any other state stale."""
    state = re.sub(rb'"lineage": "[^"]*"', b'"lineage": ""', prior_state(path), count=1)
    copy = scratch.path("tfplan")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, state if name == "tfstate" else source.read(name))
    return copy


def header(path: str) -> backend.Header:
    """Which state the plan was made from. The lineage is empty if there was none."""
    return backend.header_of(prior_state(path, backend.HEAD_BYTES), path)


def configuration(path: str) -> str:
    """Unpack the configuration that it was made from. A module's folder is `m-` and its key."""
    folder = scratch.path("plan")
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder, [n for n in archive.namelist() if n.startswith("tfconfig/")])
    return os.path.join(folder, "tfconfig")


def mentions(path: str, word: bytes) -> bool:
    """Whether a word stands anywhere in the configuration that it was made from."""
    with zipfile.ZipFile(path) as archive:
        return any(word in archive.read(n) for n in archive.namelist() if n.startswith("tfconfig/"))


def lock_file(path: str) -> bytes:
    with suppress(ShimError):
        return _member(path, prescan.LOCK_FILE)
    return b""


def digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Summary(NamedTuple):
    backend: str
    workspace: str
    taken: list[PlannedChange]  # what it deletes, replaces or forgets
    updates: list[PlannedChange]
    created: list[str]  # also as a replacement
    moves: bool  # whether it carries out a `moved` block
    mode: int  # DESTROY, REFRESH_ONLY or 0
    targets: list[str]
    excludes: list[str]

    @property
    def destroys(self) -> bool:
        return self.mode == DESTROY


def summary(path: str) -> Summary | None:
    """A skim of the plan's protobuf, which needs no call. None where it cannot be read."""
    return _summary(path, cache.file_signature(path))


@functools.lru_cache(maxsize=1)  # the backup, the guard and several fixes ask in turn
def _summary(path: str, _signature: object) -> Summary | None:
    """The numbers are those of planfile.proto, and have been the same since 0.12."""
    try:
        plan = _fields(_member(path, "tfplan"))
        (place,) = map(_fields, plan[13])
        changes = list(map(_fields, plan[3]))
        acts = [found for found in map(_act, changes) if found]
        return (
            Summary(
                os.fsdecode(place[1][0]),
                os.fsdecode(place[3][0]),
                [change for action, change in acts if action > _UPDATE],
                [change for action, change in acts if action == _UPDATE],
                [change.address for action, change in acts if action in _CREATING],
                any(change[14] not in ([], change[13]) for change in changes),
                int([0, *plan[17]][-1]),
                list(map(os.fsdecode, plan[5])),
                list(map(os.fsdecode, plan[6])),
            )
            if plan[1] == [3]
            else None
        )
    except (ShimError, ValueError, IndexError, TypeError):
        return None


def _act(change: defaultdict[int, list[Any]]) -> tuple[int, PlannedChange] | None:
    (action,) = _fields(change[9][0])[1] or [0]
    if not action or change[2] == [1]:  # nothing, or a data source
        return None
    # Before 0.15.4 the address is in parts, of which the type will do.
    name = os.fsdecode(change[13][0] if change[13] else change[3][0] + b".x")
    found = PlannedChange(name, "delete" if action in _DELETING else "forget")
    if found.type in ("data", "ephemeral"):
        return None
    return action, found._replace(action="move") if action <= _UPDATE else found


def _fields(data: bytes) -> defaultdict[int, list[Any]]:
    """The values of a protobuf message by their field numbers."""

    found, at = defaultdict[int, list[Any]](list), 0

    def number() -> int:
        nonlocal at
        value = shift = 0
        while True:
            value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
            if data[at - 1] < 0x80:
                return value
            if shift > 63:
                raise ValueError("not a number")

    while at < len(data):
        field, kind = divmod(number(), 8)
        if kind not in (0, 2):  # a plan has only numbers and byte strings
            raise ValueError("not a plan")
        value = number()
        found[field].append(data[at : at + value] if kind else value)
        at += value if kind else 0
    return found


def is_first(path: str) -> bool:
    """Whether this is a plan of 0.12 or later that was made when there was no state."""
    try:
        return not header(path).lineage
    except ShimError:
        return False
