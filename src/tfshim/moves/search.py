"""Find moves by planning, pairing and planning again; or prove the ones that the user gave."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor

from tfshim.invocation.address import Address
from tfshim.moves import proposals, references, scene
from tfshim.moves.pairing import LookAlikes, Pair
from tfshim.moves.proposals import list_of
from tfshim.moves.scene import Changes, Fate
from tfshim.records import NamedTuple
from tfshim.state.document import State
from tfshim.state.move import Routes

# What a plan would do once these moves are made.
Rehearse = Callable[[Routes], Changes]
MAKES_ROOM = "makes room for the others"
_SHIFTED_BY_DEPENDANTS = "shifted with what depends on it"
_ONLY_IF_UNCHANGED = (proposals.SHIFTED_UPDATE, _SHIFTED_BY_DEPENDANTS)


class Outcome(NamedTuple):
    pairs: list[Pair]
    ambiguous: list[LookAlikes]
    before: Changes | None  # None where it was not asked for
    after: Changes
    fates: list[Fate]  # of the plan after the moves
    disproved: dict[Address, Fate] = {}  # noqa: RUF012 - what became of an object in a failed pair

    @property
    def routes(self) -> Routes:
        return {found.source: found.destination for found in self.pairs}

    @property
    def lost(self) -> list[Pair]:
        """The moved objects that the next plan would destroy or not find, or would make again."""
        doomed = {f.origin for f in self.fates if f.action in ("delete", "replace")}
        made = {f.place for f in self.fates if f.action == "create"}
        return [
            pair
            for pair in self.pairs
            if pair.basis != MAKES_ROOM
            and (
                pair.source in doomed
                or pair.destination in made
                or (scene.is_there(pair.destination) and pair.source in made)
            )
        ]


def prove(state: State, routes: Routes, rehearse: Rehearse, with_before: bool) -> Outcome:
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(rehearse, {}) if with_before else None
        after = rehearse(routes)
    fates = scene.fates(after, {place for place, _ in state.objects()}, routes)
    destinations = set(routes.values())
    # An object that is put aside at the end of a shifted list is meant to be destroyed.
    aside = {
        f.origin
        for f in fates
        if f.origin in destinations
        and f.place in routes
        and f.action == "delete"
        and f.origin
        and list_of(f.origin) == list_of(f.place)
    }
    pairs = [Pair(old, new, (), MAKES_ROOM * (old in aside)) for old, new in routes.items()]
    return Outcome(pairs, [], before.result() if before else None, after, fates)


def discover(state: State, rehearse: Rehearse, elsewhere: bool = False) -> Outcome:
    """With `elsewhere`, only moves from this state into the other are looked for."""
    return _Search(state, rehearse, elsewhere).run()


class _Search:
    def __init__(self, state: State, rehearse: Rehearse, elsewhere: bool) -> None:
        self.stored = {place: found for place, found in state.objects() if not found.deposed}
        self.rehearse, self.elsewhere = rehearse, elsewhere
        self.proposer = proposals.Proposer()
        self.pairs: dict[Address, Pair] = {}  # by their sources
        self.disproved: dict[Address, Fate] = {}
        self.proposed: set[tuple[Address, Address]] = set()  # each only once, so the search ends
        self.probed: set[frozenset[tuple[Address, Address]]] = set()
        self.plans: dict[frozenset[tuple[Address, Address]], Changes] = {}

    def run(self) -> Outcome:
        while True:
            # A dependant's values become known once what it depends on has moved.
            outcome = self._rehearsed(list(self.pairs.values()))
            fates = self._usable(outcome.fates)
            found, ambiguous = self.proposer.propose(fates, self.pairs.values())
            if not (
                self._adopt(self._shifted_twins(fates) or found)
                or self._adopt(found)
                or self._adopt(self._probe(ambiguous, fates))
                or self._drop(outcome)
            ):
                before = self._rehearsed([]).after
                return outcome._replace(
                    ambiguous=ambiguous, before=before, disproved=self.disproved
                )

    def _rehearsed(self, pairs: list[Pair]) -> Outcome:
        outcome = Outcome(pairs + _making_room(pairs, self.stored.keys()), [], None, [], [])
        if (key := frozenset((routes := outcome.routes).items())) not in self.plans:
            self.plans[key] = self.rehearse(routes)
        after = self.plans[key]
        return outcome._replace(after=after, fates=scene.fates(after, self.stored, routes))

    def _usable(self, fates: list[Fate]) -> list[Fate]:
        def crosses(fate: Fate) -> bool:
            return (
                fate.action != "delete" if scene.is_there(fate.place) else fate.action == "delete"
            )

        usable = (fate for fate in fates if fate.origin not in self.disproved)
        return list(filter(crosses, usable) if self.elsewhere else usable)

    def _adopt(self, pairs: list[Pair]) -> bool:
        new = [pair for pair in pairs if (pair.source, pair.destination) not in self.proposed]
        self.proposed.update((pair.source, pair.destination) for pair in new)
        taken, before = {pair.destination for pair in new}, self.pairs
        merged = {s: pair for s, pair in before.items() if pair.destination not in taken}
        merged |= {pair.source: pair for pair in new}
        self.pairs = {source: pair for source, pair in merged.items() if source != pair.destination}
        return self.pairs != before

    def _drop(self, outcome: Outcome) -> bool:
        """Give up the pairs that the plan does not bear out."""
        at = {fate.place: fate for fate in outcome.fates}
        by_origin = {fate.origin: fate for fate in outcome.fates}
        weak = (p for p in outcome.pairs if p.basis in _ONLY_IF_UNCHANGED and p.destination in at)
        failed = {pair.source: pair for pair in (*outcome.lost, *weak)}
        for source, pair in failed.items():
            del self.pairs[source]
            self.disproved[source] = by_origin.get(source) or at.get(pair.destination) or at[source]
        return bool(failed)

    def _shifted_twins(self, fates: list[Fate]) -> list[Pair]:
        """When a list of twins gets shorter, only their dependants show which one has left."""
        shrunk = {
            list_of(f.place) for f in fates if f.action == "delete" and isinstance(f.place.key, int)
        }
        shrunk -= {list_of(f.place) for f in fates if f.action != "delete"}
        shrunk -= {list_of(pair.destination) for pair in self.pairs.values()}
        gone = {fate.origin for fate in fates if fate.action == "delete"}
        members = [place for place in self.stored if list_of(place) in shrunk] if shrunk else []
        if self.elsewhere or gone.issuperset(members):
            return []
        mentions = references.Mentions({place: self.stored[place].values for place in members})
        places = {place: place for place in members if place not in gone}
        # A dependant that stays where it is may have been pointed at another one on purpose.
        moving = [fate for group in proposals.shifting(fates) for fate in group]
        found = references.told_apart(moving, mentions, places, settled=(), only_moved=True)
        same = (pair for pair in found if list_of(pair.source) == list_of(pair.destination))
        return [pair._replace(basis=_SHIFTED_BY_DEPENDANTS) for pair in same]

    def _probe(self, ambiguous: list[LookAlikes], fates: list[Fate]) -> list[Pair]:
        """One more plan, with the look-alikes that others depend on put anywhere."""
        doubtful = {
            place: self.stored[place].values for group in ambiguous for place in group.sources
        }
        mentions = references.Mentions(doubtful)
        held = {f.origin: set(mentions.of(f.before, f.origin).values()) for f in fates if f.origin}
        wanted = set[Address]().union(*held.values())
        places: Routes = {}
        for group in sorted(ambiguous, key=lambda group: len(group.sources)):
            # A look-alike that depends on another has to wait until that one has its place.
            olds = [old for old in group.sources if not held.get(old) and old not in places]
            free = sorted(set(group.destinations).difference(places.values()), key=str)
            places |= dict(zip(olds, free, strict=False)) if wanted.intersection(olds) else {}
        if not places or (key := frozenset(places.items())) in self.probed:
            return []
        self.probed.add(key)
        trial = [*self.pairs.values(), *(Pair(old, new, ()) for old, new in places.items())]
        probed = self._usable(self._rehearsed(trial).fates)
        # A dependant that is no longer in the plan is content with the ids that it holds.
        seen = {fate.origin for fate in probed}
        settled = {fate.origin for fate in fates if fate.origin and fate.action != "delete"}
        content = [f._replace(after=f.before) for f in fates if f.origin in settled - seen]
        found = references.told_apart(probed + content, mentions, places, settled)
        fitting = [(set(group.sources), set(group.destinations)) for group in ambiguous]
        return [
            p
            for p in found
            if any(p.source in olds and p.destination in news for olds, news in fitting)
        ]


def _making_room(pairs: list[Pair], stored: Collection[Address]) -> list[Pair]:
    """An object whose place is taken goes to the place that the chain of moves leaves empty."""
    arriving = {pair.destination: pair.source for pair in pairs}
    leaving, aside = set(arriving.values()), []
    for displaced in (place for place in arriving if place in stored and place not in leaving):
        empty = arriving[displaced]
        while empty in arriving:
            empty = arriving[empty]
        aside.append(Pair(displaced, empty, (), MAKES_ROOM))
    return aside
