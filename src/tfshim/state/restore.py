"""Putting single objects from a backup back into today's state."""

from collections.abc import Sequence
from typing import Any

from tfshim import notes
from tfshim.capabilities import HCL2
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import attribution, compare, document, history, move, places, rehearsal, stores
from tfshim.state.compare import Object
from tfshim.state.document import State
from tfshim.state.history import Record


class Found(NamedTuple):
    name: str
    thing: Object
    backup: State
    record: Record
    obstacle: str = ""  # why it is not put back
    remark: str = ""


def search(call: Call, today: State, scopes: Sequence[str], only: str) -> list[Found]:
    """For each address, the missing objects in the newest backup that has any."""
    records, present = history.of_state(call), compare.objects(today)
    place, left, found = places.of(stores.source(call)), list(scopes), dict[str, Found]()
    copies = ((r, w) for r in records for w in r.writes if w.place == place and only in ("", r.id))
    for record, write in copies:
        backup = history.backup(call.settings, write).state
        held = compare.objects(backup).items()
        missing = {n: o for n, o in held if o not in (present.get(n), present.get(compare.twin(n)))}
        for scope in list(left):
            if names := attribution.selected([scope], missing):
                left.remove(scope)
                found = {n: Found(n, missing[n], backup, record) for n in sorted(names)} | found
        if not left:
            return _judged(call, list(found.values()), today, records)
    if there := [s for s in left if attribution.selected([s], present)]:
        raise ShimError(f"{notes.listed(there)} is in the state already. Nothing was changed.")
    raise ShimError(
        f"no backup of this state has {notes.listed(left)}, so nothing was changed. "
        "See `tfshim history`, or use `terraform import`."
    )


def _judged(call: Call, found: list[Found], today: State, records: list[Record]) -> list[Found]:
    present, elsewhere = compare.objects(today), dict[Object, str]()
    moves = (r for r in records if r.action.startswith(("state mv", "state-mv")))
    for path, write in {w.location: w for r in moves for w in r.writes if w.is_file}.items():
        held = compare.objects(stores.FileStore(call, path).read().state)
        elsewhere |= dict.fromkeys(held.values(), f"in {write}")
    elsewhere |= {thing: f"at {name}" for name, thing in present.items()}
    layouts = {id(b): compare.layout(b) for b in {id(f.backup): f.backup for f in found}.values()}
    layout = compare.layout(today)

    def judged(item: Found) -> Found:
        name, thing, backup, record, _, _ = item
        if name in present or compare.twin(name) in present:
            return item._replace(obstacle="another object is at that address now")
        if thing in elsewhere and thing.is_unique:  # a second entry would get it destroyed
            return item._replace(obstacle=f"that object is {elsewhere[thing]} now; move it back")
        if today.fields and layouts[id(backup)] != layout:
            return item._replace(obstacle="its backup is from before the state was upgraded")
        since = (r for r in records if r.sequence >= record.sequence)
        if apply := next((r for r in since if name in r.destroyed), None):
            return item._replace(remark=f"{apply.id} really destroyed it; only its entry is back")
        if record.names and not attribution.selected(record.names, [name]):
            return item._replace(remark="it left the state unseen, and may have been destroyed")
        return item

    return list(map(judged, found))


def verified(call: Call, today: State, found: list[Found]) -> list[Found]:
    """Ask the providers, in a plan on a private copy, whether the objects still exist."""
    wanted = [item for item in found if not item.obstacle]
    if not wanted:
        return found
    try:
        if not call.binary.has(HCL2):
            raise ShimError(f"{call.binary} cannot tell.")
        targets = {address.parse(item.name.partition(" (")[0]) for item in wanted}
        planned = rehearsal.refreshed(call, put_back(today, wanted), filter(None, targets))
    except ShimError as error:
        notes.say(f"did not check that the objects still exist: {error}")
        return found
    living = compare.objects(planned)
    things = set(living.values())

    def exists(item: Found) -> bool:  # a `moved` block gives it another address in the plan
        moved = item.thing.is_unique and item.thing in things
        return moved or item.name in living or compare.twin(item.name) in living

    gone = "it was really destroyed since, and its provider no longer finds it"
    return [
        item if item.obstacle or exists(item) else item._replace(obstacle=gone) for item in found
    ]


def put_back(state: State, found: list[Found]) -> State:
    present = compare.objects(state)
    things = {thing for thing in present.values() if thing.is_unique}
    names = {*present, *map(compare.twin, present)}
    if taken := [item.name for item in found if item.name in names or item.thing in things]:
        raise ShimError(f"{notes.listed(taken)} came into the state meanwhile. Run it again.")
    for backup in {id(item.backup): item.backup for item in found}.values():
        names = {item.name for item in found if item.backup is backup}
        state = state if state.fields else document.emptied(backup)
        if backup.version < 4:
            state = _put_back_legacy(state, backup, names)
        else:
            own = [place for place, _ in backup.objects() if str(place) in names]
            state = move.put(state, backup, dict(zip(own, own, strict=True)), forget=False)
    return state


def _put_back_legacy(state: State, backup: State, names: set[str]) -> State:
    modules: list[dict[str, Any]] = document.field(
        state.fields, "modules", list[document.Fields], []
    )
    by_path = {tuple(document.field(m, "path", list[str], [])): m for m in modules}
    for name, path, key, entry in compare.legacy_entries(backup, "resources"):
        if compare.modern(name) in names:
            blank = {"path": path, "outputs": {}, "depends_on": []}
            module = by_path.setdefault(tuple(path), {k: document.raw(v) for k, v in blank.items()})
            resources = document.field(module, "resources", document.Fields | None, None) or {}
            module["resources"] = document.raw(dict(sorted((resources | {key: entry}).items())))
    return state._replace(fields=state.fields | {"modules": document.raw(list(by_path.values()))})
