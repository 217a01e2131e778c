import time
from typing import Any

from msgspec.structs import asdict
from plumbum import cli

from tfshim import housekeeping, settings
from tfshim.cli import Command
from tfshim.cli.output import print_json, print_table
from tfshim.invocation.parse import Invocation
from tfshim.settings import Settings
from tfshim.state import history, places
from tfshim.state.history import Record
from tfshim.terraform.binary import Binary
from tfshim.terraform.call import Call


def _remark(record: Record) -> str:
    if record.obstacle:
        return f"cannot be undone: {record.obstacle}"
    return "" if record.finished else "unfinished: the write may or may not have happened"


def _as_json(chosen: Settings, record: Record) -> dict[str, Any]:
    """The first state's fields also stand at the top."""
    writes = [asdict(w) | {"backup": history.path(chosen, w.backup)} for w in record.writes]
    return asdict(record) | writes[0] | {"writes": writes, "undoable": not _remark(record)}


class History(Command):
    """List the commands that changed this directory's state, newest first."""

    EXAMPLE = "tfshim history --json"
    json = cli.Flag("--json", help="print JSON")
    everywhere = cli.Flag("--all", help="list those of every state")

    def main(self) -> None:
        # This needs no binary: the place of a state is in the files that `init` left.
        call = Call(Binary(""), settings.personal(), Invocation())
        housekeeping.run(call)
        if self.everywhere:
            records = history.records(call.settings)
        else:
            home = places.home(call)
            records = [
                record
                for record in history.seen_from(call)
                if record.directory == call.directory
                or home in (record.home, *history.places_of(record))
            ]
        if self.json:
            print_json([_as_json(call.settings, record) for record in records])
        elif not records:
            print("No backups." + ("" if self.everywhere else " For every state, pass --all."))
        else:
            print_table(
                ("Id", "When", "Change", "State", ""),
                (
                    (
                        record.id,
                        time.strftime("%Y-%m-%d %H:%M", time.localtime(record.time)),
                        " ".join([record.action, *record.names[:2]]),
                        self._states(call, record),
                        _remark(record),
                    )
                    for record in records
                ),
            )

    def _states(self, call: Call, record: Record) -> str:
        remote = not all(write.is_file for write in record.writes)
        if record.directory != call.directory and remote:
            return f"{', '.join(map(str, record.writes))}, from {record.directory}"
        other = (
            remote
            and not self.everywhere
            and places.home(call) not in (record.home, *history.places_of(record))
        )
        return ", ".join(map(str, record.writes)) + " (not the one in use)" * other
