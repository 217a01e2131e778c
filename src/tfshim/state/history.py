"""The backups: one copy of the state from before each write, with a record beside it."""

import os
import re
import time
from contextlib import suppress

import msgspec

from tfshim import cache, files
from tfshim.errors import ShimError, describe
from tfshim.settings import Settings
from tfshim.state import stores
from tfshim.state.document import State
from tfshim.state.stores import Snapshot, Store
from tfshim.terraform.binary import release

FORMAT = 1
MOST_PER_STATE = 100


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """What is known about one write. It holds no value from state, variables or the backend."""

    format: int = FORMAT
    id: str
    time: float
    action: str  # a fix id or a command
    directory: str
    workspace: str
    location: str  # a file's path, or a backend's type
    lineage: str
    serial: int  # before the write
    days: int  # how long to keep it
    # The fingerprint of what the write left. Empty if the shim could not see how it ended.
    result: str = ""
    obstacle: str = ""  # why it cannot be undone

    @property
    def is_file(self) -> bool:
        return os.path.isabs(self.location)

    @property
    def place(self) -> tuple[str, str, str]:
        return self.directory, self.workspace, self.location


def folder(settings: Settings) -> str:
    return settings.data_directory("history")


def backup_path(settings: Settings, entry_id: str) -> str:
    return os.path.join(folder(settings), f"{entry_id}.tfstate")


def begin(store: Store, action: str, before: Snapshot) -> Entry:
    """Keep a backup, or raise: with no backup there is no edit."""
    call, now = store.call, time.time()
    if stores.encrypted(call):
        raise ShimError("the state is encrypted, and tfshim never stores a decrypted backup.")
    entry = Entry(
        id=time.strftime("%Y%m%d-%H%M%S-", time.gmtime(now)) + os.urandom(3).hex(),
        time=now,
        action=action,
        directory=call.directory,
        workspace=call.workspace,
        location=store.location,
        lineage=before.state.lineage,
        serial=before.state.serial,
        days=call.settings.history_days,
    )
    try:
        files.private_directory(folder(call.settings))
        files.publish(backup_path(call.settings, entry.id), before.data)
        _save(call.settings, entry)
    except OSError as error:
        discard(call.settings, entry.id)
        raise ShimError(
            f"cannot keep a backup in {folder(call.settings)} ({describe(error)}). "
            "Free some space, or set TFSHIM_HOME to a writable directory."
        ) from None
    return entry


def finish(
    settings: Settings, entry: Entry, before: State, after: State, result: str, obstacle: str = ""
) -> Entry:
    if _upgraded(before, after):
        obstacle = "it upgraded the state to a newer Terraform, and there is no way back"
    outcome = {"lineage": after.lineage, "result": result, "obstacle": obstacle}
    entry = msgspec.structs.replace(entry, time=time.time(), **outcome)
    with suppress(OSError):  # the write is done; the record then says its end is unknown
        _save(settings, entry)
        _expire(settings, entry)
    return entry


def _upgraded(before: State, after: State) -> bool:
    """A pull hides the old version stamp, but not the old provider addresses."""
    if not before.lineage:
        return False
    old, new = release(before.writer)[:2], release(after.writer)[:2]
    legacy = any("/-/" in resource.provider for resource in before.resources)
    return legacy or before.version != after.version or old < min(new, (0, 14))


def discard(settings: Settings, entry_id: str) -> None:
    files.discard(_record_path(settings, entry_id))
    files.discard(backup_path(settings, entry_id))


def entries(settings: Settings) -> list[Entry]:
    """Every readable record, newest first."""
    found = []
    for name in cache.listing(folder(settings), (".json",)):
        with (
            suppress(OSError, msgspec.DecodeError),
            open(os.path.join(folder(settings), name), "rb") as file,
        ):
            entry = msgspec.json.decode(file.read(), type=Entry)
            if entry.format == FORMAT and name == f"{entry.id}.json":
                found.append(entry)
    return sorted(found, key=lambda entry: entry.time, reverse=True)


def _record_path(settings: Settings, entry_id: str) -> str:
    return os.path.join(folder(settings), f"{entry_id}.json")


def _save(settings: Settings, entry: Entry) -> None:
    files.publish(_record_path(settings, entry.id), msgspec.json.encode(entry))


def _expire(settings: Settings, latest: Entry) -> None:
    """Age is judged by each record's own limit, so that one project cannot expire another's."""
    known = entries(settings)
    same_state = [e for e in known if e.place == latest.place]
    too_old = [e for e in known if latest.time - e.time > e.days * 86400]
    for entry in same_state[MOST_PER_STATE:] + too_old:
        discard(settings, entry.id)
    # What a kill left half written holds secrets too. A record of a later format keeps its backup.
    for name in cache.listing(folder(settings), (".part", ".tfstate")):
        path = os.path.join(folder(settings), name)
        recorded = os.path.exists(_record_path(settings, name.removesuffix(".tfstate")))
        ours = re.match(r"\.?\d{8}-\d{6}-[0-9a-f]{6}\.", name)
        if ours and not recorded and latest.time - os.path.getmtime(path) > latest.days * 86400:
            os.unlink(path)
