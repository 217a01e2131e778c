"""What a plan destroys: from its text, or for a saved plan from its JSON where that can be had."""

import re
from typing import NamedTuple

from tfshim.capabilities import HCL2
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.output import plan_text
from tfshim.output.plan_text import PlannedChange, PlanText
from tfshim.plans import plan
from tfshim.process import ask
from tfshim.process.call import Call


class Unreadable(ShimError):
    pass


class Reading(NamedTuple):
    changes: list[PlannedChange]
    ids: int = 0  # a checksum of the objects' ids, where the plan printed them


def printed(call: Call, text: PlanText) -> Reading:
    if not text.complete:
        raise Unreadable("cannot tell what this plan destroys")
    legacy = not call.binary.has(HCL2)
    return Reading([_legacy(call, c) if legacy else c for c in text.changes], text.ids)


def saved(call: Call, path: str) -> Reading:
    if call.binary.has(HCL2):
        try:
            return Reading(from_json(plan.changes(call, path)))
        except ShimError:  # as on a targeted plan over stale state
            pass
    shown = ask.ask(call, "show", "-no-color", *ask.early_variables(call), path)
    text = plan_text.read(shown.stdout, call.binary)
    if call.binary.lacks(HCL2) and shown.stdout and not shown.status:
        text.to_destroy = text.to_destroy or 0  # 0.11's `show` prints no totals
    return printed(call, text)


def from_json(found: "list[plan.ResourceChange]") -> list[PlannedChange]:
    changes = []
    for item in found:
        actions, paths = item.change.actions, item.change.replace_paths
        if "delete" not in actions and actions != ["create"]:
            continue
        action = "replace" if len(actions) > 1 else actions[0]
        change = PlannedChange(
            item.address, action, item.action_reason, previous=item.previous_address
        )
        change = change._replace(deposed=bool(item.deposed))
        if names := tuple(dict.fromkeys(str(path[0]) for path in paths if path)):
            unknown = plan.value(item.change.after_unknown) or {}
            waits = all("True" in str(unknown.get(name)) for name in names)
            change = change._replace(forcing=names, consequence=waits)
        changes.append(change)
    return changes


def _legacy(call: Call, change: PlannedChange) -> PlannedChange:
    """0.11 has one line for a live object and its deposed one. Excuse it only if that one stays."""
    if not change.deposed:
        return change
    place = address.parse(change.address)
    block = config.block_of(call, place) if place and change.action == "delete" else None
    count = block.attributes.get("count") if block else None
    literal = re.fullmatch(r'"?(\d{1,9})"?', count.source if count else "1")
    stays = (
        place
        and block
        and literal
        and isinstance(index := place.key or 0, int)
        and index < int(literal[1])
    )
    return change._replace(deposed=bool(stays))
