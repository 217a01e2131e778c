"""Tell look-alikes apart by what depends on them.

Put the look-alikes anywhere, and a plan fills their ids into the dependants. Where a dependant
holds the id of one and is to get the id of another, the first belongs where the second stands.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from tfshim.invocation.address import Address
from tfshim.moves import likeness
from tfshim.moves.pairing import Candidate, Pair
from tfshim.moves.scene import Fate

BY_DEPENDANTS = "what depends on it"
_SHORTEST_ID = 5  # a shorter one turns up in other values by chance


class Mentions:
    """Finds the ids of the objects whose place is in doubt."""

    def __init__(self, doubtful: Mapping[Address, dict[str, Any]]) -> None:
        owners = defaultdict[str, set[Address]](set)
        for place, values in doubtful.items():
            for text in (values.get(name) for name in ("id", "arn", "self_link")):
                if isinstance(text, str) and len(text) >= _SHORTEST_ID:
                    owners[text].add(place)
        self._owner = {text: places.pop() for text, places in owners.items() if len(places) == 1}
        self._any = re.compile(
            "|".join(map(re.escape, sorted(self._owner, key=len)[::-1])) or "(?!)"
        )

    def of(self, values: dict[str, Any], but: Address | None = None) -> dict[str, Address]:
        """For each path with a single mention, the object that it names."""
        named = defaultdict[str, set[Address]](set)
        for path, text in likeness.leaves(values):
            named[path].update(self._owner[found] for found in self._any.findall(text))
        return {path: own.pop() for path, all_ in named.items() if len(own := all_ - {but}) == 1}

    def masked(self, candidate: Candidate) -> Candidate:
        found = likeness.leaves(candidate.values)
        values = defaultdict[str, list[str]](list)
        for path, text in found:
            values[path].append(self._any.sub("?", text))
        return Candidate(candidate.address, values)


def told_apart(
    fates: list[Fate],
    mentions: Mentions,
    places: Mapping[Address, Address],
    settled: Collection[Address],
    only_moved: bool = False,
) -> list[Pair]:
    """`places` says where each look-alike stands. A `settled` dependant is at its right place."""
    olds = {f.origin: f for f in fates if f.origin and mentions.of(f.before, f.origin)}
    news = {f.place: f for f in fates if f.action != "delete" and mentions.of(f.after, f.origin)}
    matched = [(f, f) for origin, f in olds.items() if origin in settled and f.place in news]
    loose_olds = [mentions.masked(f.old) for origin, f in olds.items() if origin not in settled]
    loose_news = [mentions.masked(f.new) for f in news.values() if f.origin not in settled]
    for kind in {old.address.type for old in loose_olds}:
        pool = [[c for c in side if c.address.type == kind] for side in (loose_olds, loose_news)]
        (comparison := likeness.Comparison()).learn(*pool)
        matched += [
            (olds[p.source], news[p.destination]) for p in comparison.contained(*pool).pairs
        ]
    votes = {}
    for old, new in matched:
        if only_moved and old.place == new.place:
            continue
        held, coming = mentions.of(old.before, old.origin), mentions.of(new.after, new.origin)
        for path in held.keys() & coming.keys():
            if held[path].type == coming[path].type and coming[path] in places:
                votes[held[path], places[coming[path]]] = 1
    return [Pair(old, new, (), BY_DEPENDANTS) for old, new in likeness.unrivalled(votes)]
