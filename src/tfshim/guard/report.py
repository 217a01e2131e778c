"""The words of a refusal. They name attributes, never their values."""

import json
import re
import textwrap
from collections import defaultdict

from tfshim import notes
from tfshim.invocation import address
from tfshim.output.plan_text import PlannedChange, possible_moves

ONE_A_LINE = 30
MOST_ALLOW_LINES = 20
_REASONS = {
    "delete_because_no_resource_config": "its block is gone",
    "delete_because_no_module": "its module is gone",
    "delete_because_count_index": "its index is beyond count",
    "delete_because_each_key": "its key is gone from for_each",
    "delete_because_wrong_repetition": "count or for_each came or went",
    "delete_because_no_move_target": "it was moved to a block that does not exist",
    "delete_because_enabled_false": "it is no longer enabled",
    "replace_by_triggers": "replace_triggered_by fired",
    "replace_by_request": "-replace names it",
}


def why(change: PlannedChange) -> str:
    if change.forcing:
        waits = ", which another change makes unknown" if change.consequence else ""
        return f"forced by {notes.listed(change.forcing)}{waits}"
    if change.tainted or change.deposed:
        return "it is tainted" if change.tainted else "it is deposed"
    gone = "its block or key is gone" if change.action == "delete" else "it cannot be updated"
    return _REASONS.get(change.reason, gone)


def listing(items: list[tuple[PlannedChange, str]]) -> str:
    """Each address with what happens to it and why. Causes come before their consequences."""
    items = sorted(items, key=lambda item: item[0].consequence)
    if len(items) <= ONE_A_LINE:
        width = min(60, max(len(_shown(change)) for change, _ in items))
        return "\n".join(f"  {c.action:<8}{_shown(c):<{width}}  {reason}" for c, reason in items)
    groups: dict[tuple[str, str], list[PlannedChange]] = defaultdict(list)
    for change, reason in items:
        groups[change.action, reason].append(change)
    return "\n".join(
        f"  {action} {len(changes)}: {reason}\n{_packed(changes)}"
        for (action, reason), changes in groups.items()
    )


def _shown(change: PlannedChange) -> str:
    """On 0.11 an "address" can come from a map's key, control characters and all."""
    return change.address if change.address.isprintable() else ascii(change.address)


def _split_key(change: PlannedChange) -> tuple[str, str]:
    found = re.fullmatch(rf"(.*?)({address.KEY})?", _shown(change))
    assert found
    return found[1], found[2] or ""


def _by_resource(changes: list[PlannedChange]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for resource, key in map(_split_key, changes):
        keys[resource].append(key)
    return keys


def _packed(changes: list[PlannedChange]) -> str:
    words = [resource + " ".join(keys) for resource, keys in _by_resource(changes).items()]
    indent = {"initial_indent": "    ", "subsequent_indent": "    "}
    return textwrap.fill(
        "  ".join(words),
        100,
        break_long_words=False,
        break_on_hyphens=False,
        **indent,  # type: ignore[arg-type]
    )


def surprises(found: list[PlannedChange], changes: list[PlannedChange]) -> str:
    text = f"this unattended apply would destroy {notes.counted(len(found), 'object')}:\n\n"
    text += listing([(change, why(change)) for change in found]) + "\n"
    if set(possible_moves(changes)).intersection(c.type for c in found if c.action == "delete"):
        text += "\nThis looks like a rename. `tfshim moves` keeps the objects.\n"
    return text


def protected(found: list[tuple[PlannedChange, str]]) -> str:
    items = [(change, f"{why(change)}; protected by {pattern}") for change, pattern in found]
    return (
        f"this would destroy {notes.counted(len(found), 'protected object')}:\n\n"
        f"{listing(items)}\n\n"
        "Nothing was changed. No approval code lifts `protect`: remove the pattern to go on."
    )


def allow_lines(found: list[PlannedChange]) -> str:
    if len(found) <= MOST_ALLOW_LINES:
        names = list(dict.fromkeys(map(_shown, found)))
    else:
        names = list(_by_resource(found))
    lines = [f"    {_toml(name)}," for name in names[:MOST_ALLOW_LINES]]
    if len(names) > MOST_ALLOW_LINES:
        lines.append(f"    # and {len(names) - MOST_ALLOW_LINES} more; * matches any text")
    return "\n".join(
        ["To allow it for good, commit this in .tfshim.toml:", "  allow = [", *lines, "  ]"]
    )


def _toml(text: str) -> str:
    return f"'{text}'" if '"' in text and "'" not in text else json.dumps(text, ensure_ascii=False)
