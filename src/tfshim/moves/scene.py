"""A rehearsed plan, with each object under the address that it has in the real state."""

from collections.abc import Collection
from typing import Any

from tfshim.invocation import address
from tfshim.invocation.address import Address, Step
from tfshim.moves.pairing import Candidate
from tfshim.plans import plan
from tfshim.plans.plan import ResourceChange
from tfshim.records import NamedTuple
from tfshim.state.move import Routes

Changes = list[ResourceChange]
# The addresses of another state stand in this module, so that one search covers both.
ELSEWHERE = Step("tfshim-elsewhere")


class Fate(NamedTuple):
    """What the plan does at one address."""

    place: Address
    action: str  # "create", "delete", "replace" or "update"
    origin: Address | None  # where the object that is there comes from
    before: dict[str, Any]
    after: dict[str, Any]
    unknown: Any
    forcing: tuple[str, ...]

    @property
    def old(self) -> Candidate:
        assert self.origin
        return Candidate(self.origin, self.before)

    @property
    def new(self) -> Candidate:
        if self.action != "update":
            return Candidate(self.place, self.after, self.unknown)
        # What an update leaves alone may be the present object's own, as its id is.
        return Candidate(self.place, {name: self.after.get(name) for name in self.changed})

    @property
    def changed(self) -> tuple[str, ...]:
        """The attributes that get another value, or else those that are not known yet."""
        unknown = {name for name, part in (self.unknown or {}).items() if "True" in str(part)}
        names = {
            n
            for n in (*self.before, *self.after)
            if (self.before.get(n) or None) != (self.after.get(n) or None)
        }
        return tuple(sorted(names - unknown or names))


def fates(changes: Changes, stored: Collection[Address], routes: Routes) -> list[Fate]:
    origins = {place: place for place in stored if place not in routes}
    origins |= {new: old for old, new in routes.items()}
    found = []
    for change in changes:
        values, place = change.change, address.parse(change.address)
        action = "replace" if {"create", "delete"} <= set(values.actions) else values.actions[0]
        if change.deposed or not place or action not in ("create", "delete", "replace", "update"):
            continue
        # A plan drops or adds `[0]` when `count` goes or comes.
        was = address.parse(change.previous_address) or place
        origin = None if action == "create" else origins.get(was) or origins.get(was.twin)
        if origin or action == "create":
            before, after = (plan.value(raw) or {} for raw in (values.before, values.after))
            unknown = plan.value(values.after_unknown)
            found.append(Fate(place, action, origin, before, after, unknown, values.forcing))
    return found


def there(place: Address) -> Address:
    return place._replace(module=(ELSEWHERE, *place.module))


def is_there(place: Address) -> bool:
    return place.module[:1] == (ELSEWHERE,)


def plain(place: Address) -> Address:
    """The address as its own state has it."""
    return place._replace(module=place.module[is_there(place) :])
