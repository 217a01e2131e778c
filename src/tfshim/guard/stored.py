"""The managed objects of a state, as the guard needs them."""

from typing import NamedTuple

from tfshim.output.plan_text import PlannedChange, Values
from tfshim.state import compare
from tfshim.state.document import Fields, State, field


class Stored(NamedTuple):
    fields: Fields

    @property
    def values(self) -> Values:
        part = "attributes" if "attributes" in self.fields else "attributes_flat"
        return dict(field(self.fields, part, Values | None, None) or {})

    @property
    def tainted(self) -> bool:
        as_of_0_11 = field(self.fields, "tainted", bool, False)
        return bool(as_of_0_11 or field(self.fields, "status", str, "") == "tainted")


Objects = dict[tuple[str, str], Stored]  # by address, and by key if the object is deposed


def objects(state: State) -> Objects:
    found = {
        (str(place), instance.deposed): Stored(instance.fields)
        for place, instance in state.objects()
        if place.mode == "managed"
    }
    for name, _, key, value in compare.legacy_entries(state, "resources"):
        if not key.startswith("data."):
            primary = field(field({"": value}, "", Fields, {}), "primary", Fields | None, None)
            found[compare.modern(name), ""] = Stored(primary or {})
    return found


def described(change: PlannedChange, stored: Objects) -> PlannedChange:
    """The change with its object's attributes and taint, which a printed plan may not show."""
    if not change.destroys or change.values is not None:
        return change
    name = change.previous or change.address
    names = (name, compare.twin(name))
    if found := next(filter(None, (stored.get((n, change.deposed)) for n in names)), None):
        return change._replace(values=found.values, tainted=change.tainted or found.tainted)
    return change
