"""Moving objects within a state or between two, with the result that `state mv` gives."""

import re
from collections import defaultdict
from collections.abc import Iterable

from tfshim import binary
from tfshim.capabilities import PROVIDER_SOURCES
from tfshim.errors import ShimError
from tfshim.invocation.address import KEY, Address, Key, Step
from tfshim.records import NamedTuple
from tfshim.state.document import Instance, Resource, State, field, raw

EMPTY = -1  # in place of a key: the entry of a resource with no instances
_PROVIDER_KEY = rf"\]\.[\w-]+({KEY})$"
Routes = dict[Address, Address]  # where each instance is, and where it ends up
_Pool = dict[Address, dict[Key, Address]]  # resource -> key -> where that instance started


class Move(NamedTuple):
    source: Address
    destination: Address
    origin: str = ""  # for messages, such as "moves.txt, line 3"

    def error(self, problem: str) -> ShimError:
        return ShimError(f"{self.origin}: {problem}" if self.origin else problem)


def each_mode(key: Key) -> str:
    return "" if key is None else "list" if isinstance(key, int) else "map"


def routes(state: State, moves: Iterable[Move], elsewhere: bool = False) -> Routes:
    """Work out all the moves together, so that swaps need no spare address.

    A source is the object that is there now or, failing that, one that an earlier move brought.
    """
    waiting: _Pool = defaultdict(dict)
    arrived: _Pool = defaultdict(dict)
    moves = list(moves)
    # Only what a move names can take part, unless it names a whole module.
    named = {(end.type, end.name) for m in moves for end in (m.source, m.destination)}
    for resource in (r for r in state.resources if ("", "") in named or r.address[2:4] in named):
        for key in [instance.key for instance in resource.instances] or [EMPTY]:
            waiting[resource.address][key] = resource.address._replace(key=key)
    found: dict[Address, tuple[Address, Move]] = {}
    for move in moves:
        _check(move)
        pool = waiting if _selected(waiting, move) else arrived
        pairs = _selected(pool, move)
        if not pairs:
            raise move.error(f"{move.source} is not in the state. See `terraform state list`.")
        starts = [pool[old.resource].pop(old.key) for old, _ in pairs]
        for start, (_, new) in zip(starts, pairs, strict=True):
            if new.key in arrived[new.resource]:
                raise move.error(f"another move goes to {new} too. Keep one of them.")
            arrived[new.resource][new.key] = start
            found[start] = new, move
    for new, move in found.values():
        if new.key != EMPTY and new.key in waiting[new.resource] and not elsewhere:
            raise move.error(f"{new} is in the state already. Move that one away too.")
    return {old: new for old, (new, _) in found.items() if old != new or elsewhere}


def _check(move: Move) -> None:
    source, destination, _ = move
    if (source.mode, source.type) != (destination.mode, destination.type):
        raise move.error(f"{source} and {destination} are not of one type. Correct one of them.")


def _selected(pool: _Pool, move: Move) -> list[tuple[Address, Address]]:
    source, destination, _ = move
    if not source.mode:
        depth = len(source.module)
        return [
            (
                place._replace(key=key),
                place._replace(module=destination.module + place.module[depth:], key=key),
            )
            for place, keys in pool.items()
            if place.module[:depth] == source.module
            for key in keys
        ]
    keys = pool.get(source.resource, {})
    if source.key is None and destination.key is None and None not in keys:
        return [(source._replace(key=key), destination._replace(key=key)) for key in keys]
    if source.key in keys:
        return [(source, destination)]
    if source.key is None and len(keys) > 1:
        raise move.error(f"{source} has {len(keys)} instances. Name one, or drop the other key.")
    sole = [key for key in keys if source.key is None and key != EMPTY]
    return [(source._replace(key=key), destination) for key in sole]


def moved(state: State, wanted: Routes) -> State:
    return put(take(state, wanted), state, wanted)


def take(state: State, wanted: Routes) -> State:
    """The state without what moves. A resource that loses its last instance goes too."""
    losing = {place.resource for place in wanted}
    left = []
    for resource in state.resources:
        if resource.address in losing:
            place = resource.address
            staying = tuple(
                i for i in resource.instances if place._replace(key=i.key) not in wanted
            )
            left += [resource._replace(instances=staying)] if staying else []
        else:
            left.append(resource)
    return state.with_resources(left)


def put(
    state: State, origin: State, wanted: Routes, forget: bool = True, returning: bool = False
) -> State:
    """The state with what moves out of `origin` added.

    A deposed object keeps its address taken, except for a live one that is `returning` there.
    """
    entries = {resource.address: resource for resource in state.resources}
    ends = {new.resource for new in wanted.values()} & entries.keys()
    taken = {(end._replace(key=i.key), i.deposed) for end in ends for i in entries[end].instances}
    starts = {old.resource for old in wanted}
    occupied = {place for place, _ in taken if not returning}
    arrivals: dict[Address, list[Instance]] = defaultdict(list)
    for resource in (r for r in origin.resources if r.address in starts):
        if new := wanted.get(resource.address._replace(key=EMPTY)):
            entries.setdefault(new.resource, resource._replace(address=new.resource))
        for instance in resource.instances:
            if new := wanted.get(resource.address._replace(key=instance.key)):
                if new in occupied or (new, instance.deposed) in taken:
                    raise ShimError(f"{new} is in the state already. Move that one away first.")
                entries.setdefault(
                    new.resource, resource._replace(address=new.resource, instances=())
                )
                arrivals[new.resource].append(instance._replace(key=new.key))
    writes_each = not binary.terraform(state.writer).has(PROVIDER_SOURCES)
    for place, instances in arrivals.items():
        entry = entries[place]._replace(instances=(*entries[place].instances, *instances))
        entry = _with_one_provider(entry)
        each = each_mode(instances[-1].key) if writes_each else ""
        together = tuple(sorted(entry.instances, key=_instance_order))
        entries[place] = entry._replace(instances=together, each=each)
    return forgetting(state.with_resources(entries.values()), wanted if forget else ())


def _with_one_provider(entry: Resource) -> Resource:
    """Under OpenTofu's provider `for_each`, each instance names the one provider, with its key."""
    if not any("provider" in instance.fields for instance in entry.instances):
        return entry
    named = [field(instance.fields, "provider", str, "") for instance in entry.instances]
    keys = [found[1] if (found := re.search(_PROVIDER_KEY, name)) else "" for name in named]
    provider = entry.provider or named[0].removesuffix(keys[0])
    instances = (
        instance._replace(fields=instance.fields | {"provider": raw(provider + key)})
        for instance, key in zip(entry.instances, keys, strict=True)
    )
    return entry._replace(provider="", instances=tuple(instances))


def _instance_order(instance: Instance) -> tuple[str, Key, str]:
    return each_mode(instance.key), 0 if instance.key is None else instance.key, instance.deposed


def _unkeyed(place: Address) -> Address:
    return place._replace(module=tuple(Step(step.name) for step in place.module), key=None)


def forgetting(state: State, sources: Iterable[Address]) -> State:
    """As Terraform does, drop dependencies that name a moved object. An apply restores them."""
    stale = {str(_unkeyed(place)) for place in sources}

    def forget(instance: Instance) -> Instance:
        named = field(instance.fields, "dependencies", list[str] | None, None) or ()
        if stale.isdisjoint(named) or instance.deposed:
            return instance
        fields = {name: value for name, value in instance.fields.items() if name != "dependencies"}
        return instance._replace(fields=fields)

    def dependent(resource: Resource) -> bool:
        return any("dependencies" in instance.fields for instance in resource.instances)

    return state.with_resources(
        r._replace(instances=tuple(map(forget, r.instances))) if stale and dependent(r) else r
        for r in state.resources
    )


def with_each(state: State, modes: dict[Address, str]) -> State:
    return state.with_resources(
        r._replace(each=modes.get(r.address, r.each)) for r in state.resources
    )
