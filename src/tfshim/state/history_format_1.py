"""Reading the records of history format 1, which had one for each state that was written."""

import os
import time
from typing import Any


def converted(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a format 2 record."""

    write = {name: old[name] for name in ("location", "workspace", "serial", "lineage")}
    write |= {"backup": f"{old['id']}.tfstate", "result": old.get("result", "")}
    write["place"] = old["location"] if os.path.isabs(old["location"]) else ""
    record = {name: old[name] for name in ("format", "id", "time", "days", "action", "directory")}
    outcome = {"finished": bool(write["result"]), "obstacle": old.get("obstacle", "")}
    return record | outcome | {"writes": [write]}


def joined(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A move between two states left two records. Undoing only one would lose the object."""
    found: list[dict[str, Any]] = []
    for record in sorted(records, key=lambda record: float(record["time"])):
        if found and _halves(found[-1], record):
            first = found.pop()
            record["writes"][:0] = first["writes"]
            record["finished"] &= first["finished"]
            record["obstacle"] = record["obstacle"] or first["obstacle"]
        found.append(record)
    return found


def _halves(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """An id tells the second in which its write began, and `time` when it ended."""
    began = time.strftime("%Y%m%d-%H%M%S", time.gmtime(first["time"])) >= second["id"][:15]
    return bool(
        all(first[name] == second[name] for name in ("action", "directory"))
        and first["action"].startswith(("state mv", "state-mv"))
        and [w["location"] != second["writes"][0]["location"] for w in first["writes"]] == [True]
        and began
        and second["time"] - first["time"] < 1
    )
