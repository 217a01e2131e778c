"""The stored history: one record for each operation, and a backup of each state that it wrote."""

import json
import os
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from tfshim import cache, files
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.settings import Settings
from tfshim.state import document, history_format_1, localfile, places
from tfshim.state.document import Snapshot

FORMAT = 2
UPGRADE = "upgrade"  # the action of `tfshim upgrade`


class Write(msgspec.Struct, kw_only=True):
    """One state's part in an operation."""

    place: str  # see `places`; format 1 did not record that of a backend
    location: str  # a file's path, or a backend's type
    workspace: str
    backup: str  # the name of the copy from before, if one is kept
    serial: int  # before the write
    lineage: str  # after the write
    result: str = ""  # the fingerprint of what the operation left, or was about to leave
    directory: str = ""  # the one whose Terraform reached this state

    @property
    def is_file(self) -> bool:
        return os.path.isabs(self.location)

    def __str__(self) -> str:
        if self.is_file:
            return self.location.removeprefix(os.getcwd() + os.sep)
        return f"the {self.location} backend" + f"'s workspace {self.workspace}" * (
            self.workspace != "default"
        )


class Record(msgspec.Struct, kw_only=True):
    """One command. It holds addresses, and no value from state, variables or the backend."""

    format: int = FORMAT
    id: str
    sequence: int = 0  # orders the records, whatever the clock did
    time: float
    clock: str = ""  # see `expiry.clock`
    days: int  # how long to keep it
    action: str  # a command or a fix id
    names: list[str] = []  # the addresses that the command named
    directory: str
    home: str = ""  # the place of that directory's own state at the time
    writes: list[Write] = []
    finished: bool = False
    obstacle: str = ""  # why it cannot be undone
    destroyed: list[str] = []  # the objects that an apply really destroyed
    undoes: str = ""  # the id of the operation that this one takes back


def path(settings: Settings, name: str) -> str:
    return os.path.join(settings.history_directory(), name)


def save(settings: Settings, record: Record) -> None:
    # The standard library writes what msgspec will not: a path that is not UTF-8.
    text = json.dumps(record, default=msgspec.structs.asdict)
    files.publish(path(settings, f"{record.id}.json"), text.encode())


def discard(settings: Settings, record: Record) -> None:
    backups = [write.backup for write in record.writes if write.backup]
    ids = {record.id, *(name.partition(".")[0] for name in backups)}
    for name in (*backups, *(f"{each}.json" for each in ids)):
        files.discard(path(settings, name))


def backup(settings: Settings, write: Write) -> Snapshot:
    where = path(settings, write.backup)
    if not os.path.isfile(where):  # a backup that is gone must not read as an absent state
        raise ShimError(f"there is no backup of {write} from then. See `tfshim history`.")
    return Snapshot(data := localfile.read(where), document.decode(data, where))


def records(settings: Settings) -> list[Record]:
    """Every readable record, newest first."""
    found, older = [], []
    for name in cache.listing(settings.history_directory(), (".json",)):
        with (
            suppress(OSError, ValueError, KeyError, TypeError, msgspec.ValidationError),
            open(path(settings, name), "rb") as file,
        ):
            fields = json.load(file)
            if name == f"{fields['id']}.json" and fields["format"] == FORMAT:
                found.append(msgspec.convert(fields, Record))
            elif name == f"{fields['id']}.json" and fields["format"] == 1:
                msgspec.convert(converted := history_format_1.converted(fields), Record)
                older.append(converted)
    found += msgspec.convert(history_format_1.joined(older), list[Record])
    return sorted(found, key=lambda record: (record.sequence, record.time), reverse=True)


def of_state(call: Call) -> list[Record]:
    """The operations that wrote this directory's state, or that were run on top of it."""
    home = places.home(call)
    return [record for record in seen_from(call) if home in (record.home, *places_of(record))]


def places_of(record: Record) -> list[str]:
    return [write.place for write in record.writes]


def seen_from(call: Call) -> list[Record]:
    """Every record, with the places that only this directory can tell filled in."""
    home = places.home(call)
    return [_adopted(call, home, _followed(call, record)) for record in records(call.settings)]


def _followed(call: Call, record: Record) -> Record:
    """A local state goes with its checkout. It is known again by its path there and its lineage."""

    def here(place: str) -> str:
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            return os.path.normpath(call.path(os.path.relpath(place, record.directory)))
        return place

    def moved(write: Write) -> bool:
        gone = write.is_file and not os.path.exists(write.location)
        return gone and backend.header(here(write.location)).lineage == (write.lineage or None)

    if record.directory == call.directory or not any(map(moved, record.writes)):
        return record
    writes = [
        replace(w, place=here(w.location), location=here(w.location)) if moved(w) else w
        for w in record.writes
    ]
    home = here(record.home) if os.path.isabs(record.home) else record.home
    return replace(record, directory=call.directory, home=home, writes=writes)


def _adopted(call: Call, home: str, record: Record) -> Record:
    """Format 1 knew a backend only by its directory, its workspace and its type."""
    ours = (record.directory, record.writes[0].workspace) == (call.directory, call.workspace)
    if record.format == FORMAT or not ours:
        return record
    kind = backend.in_use(call).type
    writes = [replace(w, place=home) if w.location == kind else w for w in record.writes]
    # A push went to the state that the directory had then, which need not be today's.
    return replace(record, home="" if "push" in record.action else home, writes=writes)
