"""What the plan still destroys after the moves, and what each object came nearest to."""

from collections import Counter, defaultdict

from tfshim.invocation.address import Address
from tfshim.moves import likeness
from tfshim.moves.scene import Fate
from tfshim.moves.search import Outcome
from tfshim.records import NamedTuple

_COMMON = 50  # a value that more objects than this have does not help to find the nearest


class Leftover(NamedTuple):
    address: Address  # as it is in the state now
    action: str  # "delete" or "replace"
    nearest: Address | None
    differs: tuple[str, ...]  # the names of the attributes


def of(outcome: Outcome) -> list[Leftover]:
    made = {f.place: likeness.leaves(f.after) for f in outcome.fates if f.action == "create"}
    holders = defaultdict[tuple[str, likeness.Leaf | None], list[Address]](list)
    for place, leaves in made.items():
        for leaf in (None, *leaves):
            holders[place.type, leaf].append(place)

    def leftover(origin: Address, fate: Fate) -> Leftover:
        tried = fate if fate.action == "replace" else outcome.disproved.get(origin)
        if tried and tried.action == "replace":
            return Leftover(origin, fate.action, tried.place, tried.forcing or tried.changed)
        own = likeness.leaves(fate.before)
        shared = (holders[origin.type, leaf] for leaf in own)
        counts = Counter(place for places in shared if len(places) <= _COMMON for place in places)
        ranked = sorted(counts, key=lambda place: (-counts[place], str(place)))
        if not (nearest := next(iter(ranked or holders[origin.type, None]), None)):
            return Leftover(origin, fate.action, None, ())
        return Leftover(origin, fate.action, nearest, likeness.attributes(made[nearest] - own))

    doomed = (fate for fate in outcome.fates if fate.action in ("delete", "replace"))
    return [leftover(fate.origin, fate) for fate in doomed if fate.origin]
