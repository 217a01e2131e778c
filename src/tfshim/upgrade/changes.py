"""What a plan does to each object, in a form that can be compared across releases. It is pure."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from msgspec import Raw

from tfshim.invocation.address import QUOTED
from tfshim.output import diagnostics
from tfshim.plans import plan
from tfshim.records import NamedTuple
from tfshim.state.document import Fields, State, field

_NULL = Raw(b"null")
Path = tuple[str, ...]
_LEGACY_ACTIONS = {"+": "create", "-": "delete", "-/+": "replace", "~": "update", "<=": "read"}
_LEGACY_HEADING = r" {0,2}(\+|-|-/\+|~|<=) (\S+\.\S+)( \(tainted\))?( \(deposed\))?( \(.*\))?"
_LEGACY_VALUE = rf" {{6}}(.+?): +(?:(?:{QUOTED}|<\w+>) => )?({QUOTED}|<\w+>)( \(.*\))?"


class Leaf(NamedTuple):
    """One value that a change sets, as text. These are never shown."""

    path: Path
    old: str
    new: str | None  # None until the apply

    @property
    def kind(self) -> str:
        """The path without positions, for which 0.11 has hashes."""
        return re.sub(r"\.~?\d+(?=\.|$)", ".*", ".".join(self.path))


class Change(NamedTuple):
    address: str
    action: str  # "create", "update", "replace", "delete" or "forget"
    leaves: list[Leaf]
    forcing: tuple[str, ...] = ()
    deposed: bool = False

    @property
    def key(self) -> tuple[str, bool]:
        """0.11 gave a resource with `count = 1` no index."""
        return self.address.removesuffix("[0]"), self.deposed


def _flat(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(item, (*path, str(key)))
    elif value is not None:
        yield path, value


def leaves(values: plan.Values, prefix: str) -> list[Leaf]:
    """`prefix` is what the private copy puts before an absolute path."""

    def texts(raw: Any) -> dict[Path, str]:
        found = _flat(plan.value(raw))
        return {p: v.replace(prefix, "") if isinstance(v, str) else json.dumps(v) for p, v in found}

    old, new = texts(values.before), texts(values.after)
    unknown = {path for path, flag in _flat(plan.value(values.after_unknown)) if flag}
    known = (p for p in old | new if not any(p[:size] in unknown for size in range(len(p) + 1)))
    found = [Leaf(path, old.get(path, ""), new.get(path, "")) for path in known]
    return [leaf for leaf in found if leaf.old != leaf.new] + [
        Leaf(p, "", None) for p in sorted(unknown)
    ]


def of_plan(document: plan.Document, prefix: str) -> list[Change]:
    found = []
    for item in document.resource_changes:
        actions = item.change.actions
        if item.mode == "managed" and actions != ["no-op"]:
            action = "replace" if len(actions) > 1 else actions[0]
            values = leaves(item.change, prefix) if action not in ("delete", "forget") else []
            found.append(
                Change(item.address, action, values, item.change.forcing, bool(item.deposed))
            )
    return found


def of_outputs(stored: State, planned: State) -> tuple[Change, ...]:
    """In a plan's state, an output has its future value, with null for what is not known yet."""
    found = []
    for name in sorted(stored.outputs.keys() & planned.outputs.keys()):
        old, new = (
            field(field(s.outputs, name, Fields, {}), "value", Raw, _NULL)
            for s in (stored, planned)
        )
        different = leaves(plan.Values(["update"], old, new), "")
        if any(leaf.new for leaf in different):
            found.append(Change(f"output.{name}", "update", different))
    return tuple(found)


def of_legacy_text(printed: bytes, prefix: str) -> list[Change]:
    """0.11 has no JSON, but prints each value on one line."""
    found: list[Change] = []
    listing = diagnostics.uncoloured(printed).partition("perform the following actions:")[2]
    for line in listing.split("\n"):
        if heading := re.fullmatch(_LEGACY_HEADING, line):
            found.append(Change(heading[2], _LEGACY_ACTIONS[heading[1]], [], (), bool(heading[4])))
        elif found and (value := re.fullmatch(_LEGACY_VALUE, line)):
            found[-1].leaves.append(Leaf((value[1],), "", _legacy_value(value[2], prefix)))
    return [change for change in found if change.action != "read"]


def _legacy_value(text: str, prefix: str) -> str | None:
    """What is not known yet is printed as <computed>, or as the expression itself."""
    try:
        return None if "${" in text else str(json.loads(text)).replace(prefix, "")
    except ValueError:
        return None


def beyond(new: Change, old: Change | None) -> list[Leaf] | None:
    """What the change does that the old release's would not have. None if there is nothing.

    An empty list means that the action itself is new.
    """
    allowed = old and (
        old.action == new.action or (old.action, new.action) == ("replace", "update")
    )
    theirs = defaultdict[str, set[str | None]](set)
    for leaf in old.leaves if old and allowed else ():
        theirs[leaf.kind].add(leaf.new)
    touched = {kind.partition(".")[0] for kind in theirs}
    withheld = unseen(new, old) if allowed else set()

    def is_new(leaf: Leaf) -> bool:
        attribute = "".join(leaf.path[:1])
        if leaf in withheld:
            return False
        if leaf.new is not None and leaf.kind in theirs:
            return not any(_equal(leaf.new, value) for value in theirs[leaf.kind])
        if new.action == "update" or attribute in new.forcing:
            return leaf.new is not None or attribute not in touched
        # For a new object, providers fill in and leave out values as they please.
        return new.action == "replace" and bool(leaf.new)

    found = list(filter(is_new, new.leaves))
    return found if found or not allowed else None


def unseen(new: Change, old: Change | None) -> set[Leaf]:
    """The values for which the old plan has none: it did not know them yet, or withheld them."""
    blank = {leaf.kind for leaf in (old.leaves if old else ()) if leaf.new is None}
    starts = tuple(kind.removesuffix(".%").removesuffix(".#") + "." for kind in blank)
    return {leaf for leaf in new.leaves if f"{leaf.kind}.".startswith(starts)}


def _equal(one: str, other: str | None) -> bool:
    if not one:  # 0.11 prints what goes away as its type's zero
        return other in ("", "0", "false")
    numbers = all(
        re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d{1,3})?", t or "") for t in (one, other)
    )
    return one == other or (numbers and Decimal(one) == Decimal(other or ""))
