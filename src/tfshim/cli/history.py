import time
from typing import Any

from msgspec.structs import asdict
from plumbum import cli

from tfshim import housekeeping, settings
from tfshim.binary import Binary
from tfshim.cli import ProjectCommand
from tfshim.cli.output import print_json, print_table
from tfshim.invocation.parse import Invocation
from tfshim.process.call import Call
from tfshim.settings import Settings
from tfshim.state import history
from tfshim.state.history import Record


def _remark(record: Record) -> str:
    if record.obstacle:
        return f"cannot be undone: {record.obstacle}"
    return "" if record.finished else "unfinished: the write may or may not have happened"


def _as_json(chosen: Settings, record: Record) -> dict[str, Any]:
    """The first state's fields also stand at the top."""
    writes = [asdict(w) | {"backup": history.path(chosen, w.backup)} for w in record.writes]
    return asdict(record) | writes[0] | {"writes": writes, "undoable": not _remark(record)}


def _row(record: Record, in_use: bool) -> tuple[str, ...]:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(record.time))
    states = ", ".join(map(str, record.writes))
    if not (in_use or all(write.is_file for write in record.writes)):
        states += f" (another one, from {record.directory})"
    return record.id, when, " ".join([record.action, *record.names[:2]]), states, _remark(record)


class History(ProjectCommand):
    """List the commands that changed this directory's state, newest first."""

    EXAMPLE = "tfshim history --json"
    json = cli.Flag("--json", help="print JSON")
    everywhere = cli.Flag("--all", help="list those of every state")

    def main(self) -> None:
        if not self.everywhere:
            self.enter_the_unit()
        # This needs no binary: the place of a state is in the files that `init` left.
        call = Call(Binary(""), settings.personal(), Invocation())
        housekeeping.run(call)
        own, records = {record.id for record in history.of_state(call)}, history.seen_from(call)
        if not self.everywhere:
            records = [r for r in records if r.directory == call.directory or r.id in own]
        if self.json:
            print_json([_as_json(call.settings, record) for record in records])
        elif not records:
            print("No backups." + ("" if self.everywhere else " For every state, pass --all."))
        else:
            rows = (_row(record, in_use=record.id in own) for record in records)
            print_table(("Id", "When", "Change", "State", ""), rows)
