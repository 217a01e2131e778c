"""Pair what a plan destroys with what it creates, in time that grows with their number."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from tfshim.invocation.address import Address
from tfshim.records import NamedTuple

# Which parts of a value are unknown: all (True), none (None), or some of its members.
Mask = bool | tuple[tuple[str, "Mask"], ...] | None
_ITEMS = ""  # stands for every item of a list or set


class Candidate(NamedTuple):
    address: Address
    values: dict[str, Any]
    unknown: Any = None  # as `after_unknown` in the plan's JSON


class Pair(NamedTuple):
    source: Address
    destination: Address
    evidence: tuple[str, ...]  # the names of the attributes that are set and equal
    basis: str = ""  # what else speaks for it, in words


class LookAlikes(NamedTuple):
    sources: tuple[Address, ...]
    destinations: tuple[Address, ...]
    reason: str


class Pairing(NamedTuple):
    pairs: list[Pair]
    ambiguous: list[LookAlikes]


def pair(destroyed: list[Candidate], created: list[Candidate]) -> Pairing:
    """Two match when all that is known of the new one is equal. A pair has no equal rival."""
    groups: dict[tuple[str, Mask], dict[Hashable, list[Address]]] = defaultdict(dict)
    for new in created:
        mask = _mask(new.unknown)
        alike = groups[new.address.type, mask].setdefault(_known(new.values, mask), [])
        alike.append(new.address)
    by_type: dict[str, list[Candidate]] = defaultdict(list)
    for old in destroyed:
        by_type[old.address.type].append(old)

    matches = []
    for (kind, mask), by_values in groups.items():
        sources: dict[Hashable, list[Address]] = defaultdict(list)
        for old in by_type[kind]:
            if (values := _known(old.values, mask)) in by_values:
                sources[values].append(old.address)
        matches += [(olds, by_values[values], values) for values, olds in sources.items()]

    # A dependant whose values are still unknown fits many, and must not hold up the rest.
    claims = Counter(olds[0] for olds, _, values in matches if values and len(olds) == 1)
    found = Pairing([], [])
    for olds, news, values in matches:
        evidence = tuple(sorted(dict(values))) if isinstance(values, frozenset) else ()
        if evidence and len(olds) == len(news) == claims[olds[0]] == 1:
            found.pairs.append(Pair(olds[0], news[0], evidence))
        else:
            reason = f"alike in {', '.join(evidence)}" if evidence else "nothing is known of them"
            found.ambiguous.append(LookAlikes(tuple(olds), tuple(news), reason))
    return found


def _mask(*unknown: Any) -> Mask:
    """What is unknown in any of these. An item's place in a set depends on its unknown parts."""
    if any(part is True for part in unknown):
        return True
    members: dict[str, list[Any]] = defaultdict(list)
    for part in unknown:
        if isinstance(part, list):
            members[_ITEMS] += part
        elif isinstance(part, dict):
            for name, inner in part.items():
                members[name].append(inner)
    masks = ((name, _mask(*members[name])) for name in sorted(members))
    return tuple(item for item in masks if item[1]) or None


def _known(value: Any, mask: Mask) -> Hashable:
    """The known part of a value. Old providers do not tell empty from unset, so neither does it."""
    if mask is True:
        return None
    inner = dict(mask or ())
    if isinstance(value, dict):
        members = ((name, _known(item, inner.get(name))) for name, item in value.items())
        return frozenset(member for member in members if member[1] is not None) or None
    if isinstance(value, list):
        items = [_known(item, inner.get(_ITEMS)) for item in value]
        if not any(items):
            return None
        return frozenset(Counter(items).items()) if mask else tuple(items)
    return value or None
