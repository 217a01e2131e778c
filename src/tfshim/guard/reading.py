"""What a plan destroys: from its JSON where that can be had, else from its text."""

import re
from typing import TYPE_CHECKING

from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.terraform import config, plan_text
from tfshim.terraform.call import Call
from tfshim.terraform.plan_text import Change, Printed
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.terraform.plan import ResourceChange


class Unreadable(ShimError):
    pass


def printed(call: Call, planned: Result) -> Printed:
    """What a `plan -detailed-exitcode` said. Its status 0 means that no object changes."""
    if call.invocation.enabled("-json"):
        text = plan_text.read_events(planned.stdout)
    else:
        text = plan_text.read(planned.stdout, legacy=not call.binary.since("0.12"))
    return text._replace(to_destroy=text.to_destroy or 0) if planned.status == 0 else text


def changes(call: Call, path: str, text: Printed | None) -> list[Change]:
    """`path` is empty for a plan that could not be saved, `text` None for one made earlier."""
    if text and text.to_destroy == 0 and not text.destructions:
        return []  # the usual case, which needs no further call
    from tfshim.terraform import plan
    from tfshim.terraform.ask import ask, early_variables

    if path and call.binary.since("0.12"):
        try:
            return _from_json(plan.changes(call, path), text)
        except ShimError:  # as on a targeted plan over stale state
            pass
    if text is None:
        shown = ask(call, "show", "-no-color", *early_variables(call), path)
        text = plan_text.read(shown.stdout, legacy=not call.binary.since("0.12"))
        if shown.status == 0 and not call.binary.since("0.12") and text.to_destroy is None:
            text = text._replace(to_destroy=0)  # its `show` prints no totals
    if not text.complete:
        raise Unreadable("cannot tell what this plan destroys")
    return text.changes if call.binary.since("0.12") else [_legacy(call, c) for c in text.changes]


def _from_json(found: "list[ResourceChange]", text: Printed | None) -> list[Change]:
    from tfshim.terraform.plan import value

    # Before 0.15 only the text says what forces a replacement. It is used for display alone.
    described = (
        {change.address: change for change in text.changes if change.forcing} if text else {}
    )
    changes = []
    for item in found:
        actions, paths = item.change.actions, item.change.replace_paths
        if "delete" not in actions and actions != ["create"]:
            continue
        action = "replace" if len(actions) > 1 else actions[0]
        change = Change(item.address, action, item.action_reason, previous=item.previous_address)
        change = change._replace(deposed=bool(item.deposed))
        if names := tuple(dict.fromkeys(str(path[0]) for path in paths if path)):
            unknown = value(item.change.after_unknown) or {}
            waits = all("True" in str(unknown.get(name)) for name in names)
            change = change._replace(forcing=names, consequence=waits)
        elif told := described.get(item.address):
            change = change._replace(forcing=told.forcing, consequence=told.consequence)
        changes.append(change)
    return changes


def _legacy(call: Call, change: Change) -> Change:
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
