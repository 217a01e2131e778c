"""Reading the records of history format 1, which had one for each state that was written."""

import calendar
import os
import time
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfshim.state.history import Record


def converted(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a format 2 record."""

    write = {name: old[name] for name in ("location", "workspace", "serial", "lineage")}
    write |= {"backup": f"{old['id']}.tfstate", "result": old.get("result", "")}
    write["place"] = old["location"] if os.path.isabs(old["location"]) else ""
    record = {name: old[name] for name in ("format", "id", "time", "days", "action", "directory")}
    outcome = {"finished": bool(write["result"]), "obstacle": old.get("obstacle", "")}
    return record | outcome | {"writes": [write]}


def joined(records: "list[Record]") -> "list[Record]":
    """A move between two states left two records. Undoing only one would lose the object."""
    found: list[Record] = []
    for record in sorted(records, key=lambda record: record.time):
        if found and _halves(first := found[-1], record):
            record.writes[:0] = first.writes
            record.finished &= first.finished
            record.obstacle = record.obstacle or first.obstacle
            found.pop()
        found.append(record)
    return found


def _halves(first: "Record", second: "Record") -> bool:
    """An id tells the second in which its write began, and `time` when it ended."""
    began = calendar.timegm(time.strptime(second.id[:15], "%Y%m%d-%H%M%S"))
    return (
        first.action == second.action
        and first.action.startswith(("state mv", "state-mv"))
        and first.directory == second.directory
        and len(first.writes) == 1
        and first.writes[0].location != second.writes[0].location
        and began <= first.time > second.time - 1
    )
