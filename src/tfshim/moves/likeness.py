"""Pair objects that are alike without being equal. The rehearsal has the last word on each pair.

State holds values that a provider filled in or normalised, and a plan for a new object does not.
So only what the new object sets counts, and only on attributes that are ever seen to agree.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tfshim.invocation.address import Address
from tfshim.moves.pairing import Candidate, LookAlikes, Pair, Pairing

Leaf = tuple[str, str]  # the path of a plain value, with no positions in it, and its text
Leaves = frozenset[Leaf]


def leaves(values: dict[str, Any]) -> Leaves:
    return frozenset(_leaves("", values))


def _leaves(path: str, value: Any) -> Iterator[Leaf]:
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):  # a provider lays JSON out its own way
            value = json.loads(value)
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(f"{path}.{name}" if path else name, item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(path, item)
    elif value:
        yield path, str(value)


def attributes(found: Leaves) -> tuple[str, ...]:
    return tuple(sorted({path.partition(".")[0] for path, _ in found}))


class Comparison:
    """What is learnt about one type's attributes, over all the rounds of a search."""

    def __init__(self) -> None:
        self.olds: dict[Address, Leaves] = {}
        self.news: dict[Address, Leaves] = {}
        self.telling: set[str] = set()  # the paths on which some old and new object agree
        self._old_counts = Counter[Leaf]()

    def learn(self, olds: list[Candidate], news: list[Candidate]) -> None:
        for old in (old for old in olds if old.address not in self.olds):
            self.olds[old.address] = leaves(old.values)
            self._old_counts.update(self.olds[old.address])
        for new in news:
            self.news[new.address] = found = leaves(new.values)
            self.telling.update(leaf[0] for leaf in found if leaf in self._old_counts)

    def pair(self, old: Address, new: Address, basis: str = "") -> Pair:
        return Pair(old, new, attributes(self.olds[old] & self.news[new]), basis)

    def contained(self, olds: list[Candidate], news: list[Candidate]) -> Pairing:
        """All that tells the new object apart is in one old object, and in no other."""
        holders, groups = self._holders(olds), defaultdict[Leaves, list[Address]](list)
        for new in news:
            groups[self._signature(new.address)].append(new.address)
        matches = {}
        for signature in filter(None, groups):
            rarest = min((holders.get(leaf, []) for leaf in signature), key=len)
            matches[signature] = [old for old in rarest if signature <= self.olds[old]]
        claims = Counter(fitting[0] for fitting in matches.values() if len(fitting) == 1)
        found = Pairing([], [])
        for signature, fitting in matches.items():
            if len(fitting) == len(groups[signature]) == 1 == claims[fitting[0]]:
                found.pairs.append(self.pair(fitting[0], groups[signature][0]))
            elif fitting:
                reason = f"alike in {', '.join(attributes(signature))}"
                found.ambiguous.append(LookAlikes(tuple(fitting), tuple(groups[signature]), reason))
        return found

    def near(self, olds: list[Candidate], news: list[Candidate]) -> list[Pair]:
        """More of what identifies the two agrees than differs, and neither has a nearer one."""
        holders, new_counts = self._holders(olds), Counter[Leaf]()
        for found in self.news.values():
            new_counts.update(found)
        scores = {}
        for new in (new.address for new in news):
            own = {leaf for leaf in self._signature(new) if new_counts[leaf] == 1}
            shared = (leaf for leaf in own if self._old_counts[leaf] == 1 and leaf in holders)
            for old, agreeing in Counter(holders[leaf][0] for leaf in shared).items():
                paths = {leaf[0] for leaf in self.olds[old] if self._old_counts[leaf] == 1}
                if agreeing > sum(leaf[0] in paths for leaf in own - self.olds[old]):
                    scores[old, new] = len(self.olds[old] & self.news[new])
        return [self.pair(old, new) for old, new in unrivalled(scores)]

    def only(self, olds: list[Candidate], news: list[Candidate]) -> list[Pair]:
        if len(self.olds) == len(self.news) == len(olds) == len(news) == 1:
            return [self.pair(olds[0].address, news[0].address, "the only one of its type")]
        return []

    def _signature(self, new: Address) -> Leaves:
        return frozenset(leaf for leaf in self.news[new] if leaf[0] in self.telling)

    def _holders(self, olds: list[Candidate]) -> dict[Leaf, list[Address]]:
        holders = defaultdict(list)
        for old in olds:
            for leaf in self.olds[old.address]:
                holders[leaf].append(old.address)
        return holders


def unrivalled(scores: dict[tuple[Address, Address], int]) -> list[tuple[Address, Address]]:
    """The pairs that score higher than any other pair with either of their objects."""
    best: dict[tuple[int, Address], int] = {}
    for ends, score in scores.items():
        best |= {end: max(score, best.get(end, score)) for end in enumerate(ends)}
    ties = Counter(e for ends, score in scores.items() for e in enumerate(ends) if score == best[e])
    return [
        ends
        for ends, score in scores.items()
        if all(score == best[end] and ties[end] == 1 for end in enumerate(ends))
    ]
