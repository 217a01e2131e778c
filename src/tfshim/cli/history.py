import os
import time

import msgspec
from plumbum import cli

from tfshim import settings
from tfshim.cli import Command
from tfshim.cli.output import print_json, print_table
from tfshim.state import history


def _remark(entry: history.Entry) -> str:
    if entry.obstacle:
        return f"cannot be undone: {entry.obstacle}"
    return "" if entry.result else "unfinished: the write may or may not have happened"


class History(Command):
    """List the backups of this directory's state, newest first."""

    EXAMPLE = "tfshim history --json"
    json = cli.Flag("--json", help="print JSON")
    everywhere = cli.Flag("--all", help="list those of every directory")

    def main(self) -> None:
        chosen, here = settings.personal(), os.path.realpath(".")
        entries = [e for e in history.entries(chosen) if self.everywhere or e.directory == here]
        if self.json:
            print_json(
                [
                    msgspec.structs.asdict(entry)
                    | {
                        "backup": history.backup_path(chosen, entry.id),
                        "undoable": not _remark(entry),
                    }
                    for entry in entries
                ]
            )
        elif not entries:
            print("No backups." + ("" if self.everywhere else " For every directory, pass --all."))
        else:
            print_table(
                ("Id", "When", "Change", "Workspace", "State", ""),
                (
                    (
                        entry.id,
                        time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time)),
                        entry.action,
                        entry.workspace,
                        self._state(entry, here),
                        _remark(entry),
                    )
                    for entry in entries
                ),
            )

    def _state(self, entry: history.Entry, here: str) -> str:
        if entry.is_file:
            return entry.location.removeprefix(here + os.sep)
        return entry.location + (
            "" if entry.directory == here else f" backend of {entry.directory}"
        )
