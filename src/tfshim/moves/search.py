"""Find moves by planning, pairing and planning again; or prove the ones that the user gave."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.moves.pairing import Candidate, LookAlikes, Pair, pair
from tfshim.plans import plan
from tfshim.plans.plan import ResourceChange
from tfshim.state import move
from tfshim.state.document import State
from tfshim.state.move import Move, Routes

Changes = list[ResourceChange]
# What a plan would do once these moves are made.
Rehearse = Callable[[Routes], Changes]


class Outcome(NamedTuple):
    pairs: list[Pair]
    ambiguous: list[LookAlikes]
    before: Changes
    after: Changes

    @property
    def routes(self) -> Routes:
        return {found.source: found.destination for found in self.pairs}

    @property
    def lost(self) -> list[Pair]:
        """The moved objects that the next plan would destroy all the same."""
        arrived = set(self.routes.values())
        doomed = {
            _stored(change, arrived)
            for change in self.after
            if "delete" in change.change.actions and not change.deposed
        }
        return [found for found in self.pairs if found.destination in doomed]


def discover(state: State, rehearse: Rehearse) -> Outcome:
    before = rehearse({})
    outcome = Outcome([], [], before, before)
    disproved: list[Pair] = []
    stored = {place for place, _ in state.objects()}
    while True:
        # A dependant's values become known once what it depends on has moved.
        excluded = {found.source for found in disproved}
        present = (stored - outcome.routes.keys()) - excluded
        new, ambiguous = pair(*_candidates(outcome.after, present))
        lost = [] if new else outcome.lost
        if not (new or lost):
            reason = "alike, but it would be replaced even after the move"
            ambiguous += [LookAlikes((p.source,), (p.destination,), reason) for p in disproved]
            return outcome._replace(ambiguous=ambiguous)
        disproved += lost
        dropped = set(lost)
        outcome = outcome._replace(pairs=[p for p in outcome.pairs + new if p not in dropped])
        outcome = outcome._replace(after=rehearse(outcome.routes) if outcome.pairs else before)


def prove(state: State, moves: list[Move], rehearse: Rehearse) -> Outcome:
    routes = move.routes(state, moves)
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(rehearse, {})
        after = rehearse(routes)
    return Outcome([Pair(old, new, ()) for old, new in routes.items()], [], before.result(), after)


def _candidates(changes: Changes, present: set[Address]) -> tuple[list[Candidate], list[Candidate]]:
    destroyed, created = [], []
    for found in changes:
        values = found.change
        if values.actions == ["delete"] and not found.deposed:
            if (place := _stored(found, present)) and place in present:
                destroyed.append(Candidate(place, plan.value(values.before) or {}))
        elif values.actions == ["create"] and (place := address.parse(found.address)):
            unknown = plan.value(values.after_unknown)
            created.append(Candidate(place, plan.value(values.after) or {}, unknown))
    return destroyed, created


def _stored(change: ResourceChange, present: set[Address]) -> Address | None:
    """The address in state. A plan drops or adds `[0]` when `count` goes or comes."""
    place = address.parse(change.previous_address or change.address)
    return place.twin if place and place not in present and place.twin in present else place
