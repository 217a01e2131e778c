"""The pairs that one rehearsed plan suggests, from the strongest evidence to the weakest."""

from collections import defaultdict
from collections.abc import Iterable

from tfshim.invocation.address import Address, Step
from tfshim.moves import pairing, structure
from tfshim.moves.likeness import Comparison
from tfshim.moves.pairing import Candidate, LookAlikes, Pair, Pairing
from tfshim.moves.scene import Fate

SHIFTED = "shifted"
SHIFTED_UPDATE = "shifted, and then unchanged"  # weaker, so it stands only if nothing is updated


class Proposer:
    def __init__(self) -> None:
        self._types = defaultdict[str, Comparison](Comparison)

    def propose(self, fates: list[Fate], settled: Iterable[Pair]) -> Pairing:
        shifts = [pair for group in shifting(fates) for pair in within_a_resource(group)]
        olds = _without([f.old for f in fates if f.action == "delete"], {p.source for p in shifts})
        news = _without(
            [f.new for f in fates if f.action == "create"], {p.destination for p in shifts}
        )
        coming = _by_type(news)
        pools = {kind: (old, coming.get(kind, [])) for kind, old in _by_type(olds).items()}
        found: list[Pair] = []

        def take(kind: str, pairs: Iterable[Pair]) -> None:
            found.extend(pairs := list(pairs))
            sources, destinations = {p.source for p in pairs}, {p.destination for p in pairs}
            pools[kind] = _without(pools[kind][0], sources), _without(pools[kind][1], destinations)

        for kind in pools:
            self._types[kind].learn(*pools[kind])
            take(kind, pairing.pair(*pools[kind]).pairs)
            take(kind, self._types[kind].contained(*pools[kind]).pairs)
        known = [(pair.source, pair.destination) for pair in (*settled, *found)]
        ambiguous = []
        for kind, comparison in ((kind, self._types[kind]) for kind in pools):
            places = ([candidate.address for candidate in side] for side in pools[kind])
            inside = structure.same_inside(next(places), next(places), known)
            take(kind, (comparison.pair(*ends, "the same inside its module") for ends in inside))
            take(kind, comparison.near(*pools[kind]))
            take(kind, comparison.only(*pools[kind]))
            ambiguous += _look_alikes(comparison, *pools[kind])
        return Pairing(shifts + found, ambiguous)


def list_of(place: Address) -> Address:
    """The address without its indexes. A `for_each` key stays, as it names what the object is."""
    steps = (Step(name, key if isinstance(key, str) else None) for name, key in place.module)
    return place._replace(
        module=tuple(steps), key=place.key if isinstance(place.key, str) else None
    )


def shifting(fates: list[Fate]) -> list[list[Fate]]:
    """The counted resources in which an instance may have to take another's place."""
    groups = defaultdict[Address, list[Fate]](list)
    for fate in (fate for fate in fates if fate.place != list_of(fate.place)):
        groups[list_of(fate.place)].append(fate)
    actions = ((group, {fate.action for fate in group}) for group in groups.values())
    # Updates alone are no sign of a shift: the values may simply have been changed.
    return [group for group, seen in actions if "replace" in seen or {"update"} < seen]


def within_a_resource(group: list[Fate]) -> list[Pair]:
    olds = [fate.old for fate in group if fate.origin]
    news = [fate.new for fate in group if fate.action != "delete"]
    at = {fate.place: fate for fate in group}
    (comparison := Comparison()).learn(olds, news)
    equal = pairing.pair(olds, [new for new in news if at[new.address].action != "update"]).pairs
    rest = _without(olds, {p.source for p in equal}), _without(news, {p.destination for p in equal})
    return [
        pair._replace(basis=SHIFTED_UPDATE if at[pair.destination].action == "update" else SHIFTED)
        for pair in equal + comparison.contained(*rest).pairs
        if at[pair.destination].origin != pair.source
    ]


def _look_alikes(
    comparison: Comparison, olds: list[Candidate], news: list[Candidate]
) -> list[LookAlikes]:
    equal = pairing.pair(olds, news).ambiguous
    listed = {place for group in equal for place in group.destinations}
    return equal + comparison.contained(olds, _without(news, listed)).ambiguous


def _by_type(candidates: list[Candidate]) -> dict[str, list[Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[candidate.address.type].append(candidate)
    return groups


def _without(candidates: list[Candidate], taken: set[Address]) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate.address not in taken]
