"""The commands that edit, replace or delete a state without changing a real object."""

from collections.abc import Callable

from tfshim import notes
from tfshim.backups import ID
from tfshim.errors import ShimError
from tfshim.output.result import Result
from tfshim.process import interrupts
from tfshim.process.call import Call, Run
from tfshim.state import attribution, compare, document, migration, operation, places, stores
from tfshim.state.document import State
from tfshim.state.operation import Operation, Tracked

Explains = Callable[[Tracked, State, State], bool]
# How many operands are addresses, and so may be stored. An import's id is a value.
_ADDRESSES = {"state rm": None, "state mv": 2, "import": 1, "taint": 1, "untaint": 1}
_DELETING = ("workspace delete", "env delete")


def backed_up(call: Call, run: Run) -> Result:
    command, operands = call.invocation.command, call.invocation.operands
    names = operands[: _ADDRESSES.get(command, 0)]
    explains: Explains = lambda *_: False  # noqa: E731
    result = trouble = None
    with operation.recording(call, command, names) as recorded:
        try:
            explains = _begin(call, recorded) if call.settings.history_days else explains
        except ShimError as error:
            trouble = error
        try:
            result = run(call)
        finally:
            with interrupts.deferred():
                _conclude(call, recorded, explains, succeeded=bool(result and not result.status))
    if trouble and not (result.status or (command == "init" and call.stdin)):
        return result.with_note(ID, f"this cannot be undone, as there is no backup: {trouble}")
    if recorded.kept and command in ("init", *_DELETING):
        what, record_id = notes.listed(recorded.record.writes), recorded.record.id
        return result.with_note(ID, f"kept a copy of {what} ({record_id})")
    return result


def _begin(call: Call, recorded: Operation) -> Explains:
    """Keep each state that the command may write. Returns a test for its own changes."""
    command = call.invocation.command
    if command == "init":
        return _begin_a_migration(call, recorded)
    if command in _DELETING:
        # Reading a workspace that does not exist would create it.
        if (name := call.invocation.operands[0]) in (stores.workspaces(call) or ()):
            recorded.keep(store := stores.source(call.in_workspace(name)), store.read())
        return lambda *_: True
    written = [stores.source(call)] if command == "state mv" else []
    for store in {s.location: s for s in (*written, stores.destination(call))}.values():
        recorded.keep(store, store.read())
    if command == "state push":
        return lambda _, __, after: _is_the_pushed_state(call, after)
    return lambda _, *change: attribution.explains(command, recorded.record.names, *change)


def _begin_a_migration(call: Call, recorded: Operation) -> Explains:
    overwrites, erases = migration.foreseen(call)
    wanted = {places.of(end.store): document.ABSENT for end in erases}
    wanted |= {places.of(new.store): old.snapshot.state for old, new in overwrites}
    for end in (*(new for _, new in overwrites), *erases):
        recorded.keep(*end)
    return lambda tracked, _, after: compare.same_objects(wanted[tracked.write.place], after)


def _is_the_pushed_state(call: Call, after: State) -> bool:
    given = call.invocation.operands[-1:]
    path = call.stdin if given == ["-"] else call.path(*given)
    try:
        pushed = stores.FileStore(call, path).read().state
    except (ShimError, OSError):
        return False
    # A pipe cannot be read again, and then only the command's success tells.
    return not pushed.fields or compare.same_objects(pushed, after)


def _conclude(call: Call, recorded: Operation, explains: Explains, succeeded: bool) -> None:
    command, states = call.invocation.command, list(recorded.states.values())
    try:
        for tracked in states:
            if command not in _DELETING:
                recorded.observe(tracked, tracked.store.read().state)
            elif succeeded:
                recorded.observe(tracked, document.ABSENT)
        if command == "init" and states:
            recorded.record.home = places.home(call)
            # A copy that was made faithfully took nothing out of state.
            if migration.holds_all(call, [tracked.first for tracked in states if tracked.changes]):
                recorded.drop(*states)
    except ShimError:
        recorded.in_doubt = True
        return
    # An init can fail on a provider after it has copied the state, and the copy is proof enough.
    if succeeded or command == "init":
        recorded.conclude(explains, operation.RIVAL)
    elif any(t.written or compare.turnover(t.first, t.last)[0] for t in states):
        recorded.conclude(lambda *_: False, "the command failed, so the change may be another's")
    else:  # whatever changed is a rival's, and took nothing away
        recorded.drop(*states)
