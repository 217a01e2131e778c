"""Taking a whole operation back, only when nothing else lies in between."""

import os
from collections import Counter
from collections.abc import Callable

from tfshim import notes
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.state import attribution, compare, history, operation, places, stores, transaction
from tfshim.state.document import Snapshot, State
from tfshim.state.history import Record, Write
from tfshim.state.stores import Store
from tfshim.state.transaction import Done, Step

# Undoing one of these forgets objects on purpose. After any other, each must still be in a state.
_ADDING = ("import", "state push", "push-force", "init", "restore", "undo")
CallIn = Callable[[str], Call]  # the call for another directory, with its own release


class CannotUndo(ShimError):
    def __init__(self, call: Call, record: Record, reason: str) -> None:
        copies = [history.path(call.settings, w.backup) for w in record.writes if w.backup]
        super().__init__(
            f"cannot undo {record.id} ({record.action}): {reason}. Nothing was changed. "
            "To put single objects back into today's state, run `tfshim restore ADDRESS`."
            + (f" The state from before it is in {notes.listed(copies)}." if copies else "")
        )


def chosen(call: Call, record_id: str) -> Record:
    """The operation with this id, or else the last one on this directory's state."""
    own = history.of_state(call)
    if not record_id:
        if not own:
            raise ShimError(
                f"there is nothing to undo for this state (workspace {call.workspace}). "
                "See `tfshim history --all`."
            )
        # An undo that was cut short is finished, and not taken back.
        record_id = own[0].id if own[0].finished else own[0].undoes or own[0].id
    if record := _with_id(own, record_id):
        return record
    if record := _with_id(history.records(call.settings), record_id):
        where = f"workspace {record.writes[0].workspace}, run in {record.directory}"
        raise CannotUndo(call, record, f"it belongs to another state ({where})")
    raise ShimError(f"there is no backup {record_id}. See `tfshim history --all`.")


def _with_id(records: list[Record], record_id: str) -> Record | None:
    """Two records of format 1 that were joined keep both ids, in the names of their backups."""
    ids = ((r, [r.id, *(w.backup.partition(".")[0] for w in r.writes)]) for r in records)
    return next((record for record, known in ids if record_id in known), None)


def reach(call: Call, write: Write, call_in: CallIn | None = None) -> Store | None:
    """The store for one of an operation's states, from this directory or from its own."""
    if write.is_file:
        return stores.FileStore(call, write.location)
    store = stores.source(stores.unflagged(call).in_workspace(write.workspace))
    if places.of(store) == write.place:
        return store
    if write.directory in ("", call.directory) or not os.path.isdir(write.directory):
        return None
    there = call.invocation._replace(options=(f"-chdir={write.directory}",))
    return reach(call_in(write.directory) if call_in else call.with_invocation(there), write)


def may_be_another_state(call: Call, record: Record) -> bool:
    """Format 1 did not say where a push went, and a forced one makes two states alike."""
    write = record.writes[0]
    if record.format == history.FORMAT or write.is_file or "push" not in record.action:
        return False
    replaced = history.backup(call.settings, write).state.lineage not in ("", write.lineage)
    return replaced or os.path.getmtime(backend.record_path(call)) > record.time


def undo(call: Call, record: Record, call_in: CallIn | None = None) -> list[Done]:
    def refuse(reason: str) -> CannotUndo:
        return CannotUndo(call, record, reason)

    if record.obstacle:
        raise refuse(record.obstacle)
    ends = []
    for write in record.writes:
        if not (store := reach(call, write, call_in)):
            raise refuse(
                f"it also wrote {write}, so run this in {write.directory or record.directory}"
            )
        ends.append((write, store, history.backup(call.settings, write)))

    def steps() -> list[Step]:
        found = []
        for write, store, old in ends:
            now = store.read()
            found.append(Step(store, now, _wanted(record, write, old, now.state, refuse)))
        if not record.action.startswith(_ADDING) and (lost := _lost(found)):
            raise refuse(f"{notes.listed(lost)} would then be in no state")
        return [step for step in found if step.wanted is not step.before.state]

    with operation.recording(call, f"undo {record.id}") as recorded:
        recorded.record.undoes = record.id
        return transaction.change_all(recorded, steps)


def _wanted(
    record: Record, write: Write, old: Snapshot, now: State, refuse: Callable[[str], CannotUndo]
) -> State:
    found, wanted = compare.contents(now), compare.as_before(now, old)
    if record.action == history.UPGRADE and write.is_file and now.writer != old.state.writer:
        wanted = old.state._replace(verbatim=old.data)  # even where the old release reads both
    if found == compare.contents(old.state) and not wanted.verbatim:
        return now  # an undo that was cut short has been here, or the write never was
    if (fingerprint := compare.fingerprint(found)) != write.result:
        cut = not record.finished and attribution.explains(
            record.action, record.names, old.state, now
        )
        if not cut:
            raise refuse(f"{write} has changed since")
    # A workspace that was deleted comes back empty, under a new lineage.
    known = (write.lineage, *([] if record.finished else [old.state.lineage, now.lineage]))
    if now.lineage not in known and fingerprint != compare.fingerprint({}):
        raise refuse(f"{write} is of another lineage")
    return wanted


def _lost(steps: list[Step]) -> list[str]:
    held = [(compare.objects(step.before.state), compare.objects(step.wanted)) for step in steps]
    staying = Counter(thing for _, after in held for thing in after.values())
    return [name for now, _ in held for name, thing in now.items() if not staying[thing]]


def left_twice(call: Call, record: Record) -> list[str] | None:
    """The objects that a cut operation left in two states, or None if they cannot be reached."""
    if not all(found := [reach(call, write) for write in record.writes]):
        return None
    held = [compare.objects(store.read().state) for store in found if store]
    copies = Counter(thing for objects in held for thing in objects.values())
    others = {thing for objects in held[1:] for thing in objects.values()}
    old = (history.backup(call.settings, write).state for write in record.writes)
    copies.subtract(thing for state in old for thing in compare.objects(state).values())
    return [n for n, thing in held[0].items() if copies[thing] > 0 and thing in others]
