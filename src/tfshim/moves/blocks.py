"""Moves as `moved` blocks, with one block for a whole module or resource where that is exact."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tfshim.errors import ShimError
from tfshim.invocation.address import Address, Step
from tfshim.moves import structure
from tfshim.state.move import EMPTY, Routes

Scopes = tuple[Address, Address]


def obstacle(routes: Routes) -> str:
    reused = next((new for new in routes.values() if new in routes), None)
    return f"{reused} is both left and taken, which `moved` blocks cannot say" if reused else ""


def text(routes: Routes, stored: Iterable[Address] = ()) -> str:
    """Given the `stored` objects, it can tell where a whole module or resource moves."""
    if reason := obstacle(routes):
        raise ShimError(f"{reason}. Use --apply.")
    routes = {old: new for old, new in routes.items() if old.key != EMPTY and old.mode == "managed"}
    held = defaultdict[Address, int](int)
    for place in (place for place in set(stored) if place.mode == "managed"):
        for scope in _scopes_around(place):
            held[scope] += 1
    moving = defaultdict[Scopes, int](int)
    for route in routes.items():
        for scopes in _wholes(*route):
            moving[scopes] += 1

    def widest(route: Scopes) -> Scopes:
        exact = (s for s in _wholes(*route) if moving[s] == held[s[0]] and not held[s[1]])
        return next(exact, route)

    wanted = dict.fromkeys(map(widest, routes.items()))
    return "\n".join(f"moved {{\n  from = {old}\n  to   = {new}\n}}\n" for old, new in wanted)


def _call(path: tuple[Step, ...]) -> Address:
    """A module with all of its instances."""
    return Address((*path[:-1], Step(path[-1].name)))


def _scopes_around(place: Address) -> set[Address]:
    paths = [place.module[:depth] for depth in range(1, len(place.module) + 1)]
    return {place.resource, *map(Address, paths), *map(_call, paths)}


def _wholes(old: Address, new: Address) -> Iterator[Scopes]:
    """The wider moves that this one may be a part of, the widest first."""
    if old._replace(module=()) == new._replace(module=()):
        before, after = structure.renaming(old, new)
        if before and after and before != after[: len(before)] and after != before[: len(after)]:
            if before[-1].key is not None and before[-1].key == after[-1].key:
                yield _call(before), _call(after)
            yield Address(before), Address(after)
    if old.key is not None and old.key == new.key:
        yield old.resource, new.resource
