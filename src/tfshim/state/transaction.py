"""The one way that the shim changes state: read, back up, edit, swap, verify, record."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from tfshim.errors import ShimError
from tfshim.libraries import tenacity
from tfshim.process import interrupts
from tfshim.records import NamedTuple
from tfshim.state import compare, operation
from tfshim.state.document import Snapshot, State
from tfshim.state.locks import Locked
from tfshim.state.operation import Operation, Tracked
from tfshim.state.stores import Conflict, Store

ATTEMPTS = 10
# Returns the state that it wants, or None for no change. Runs again after a lost race.
Edit = Callable[[State], State | None]


class Step(NamedTuple):
    store: Store
    before: Snapshot
    wanted: State
    original: bytes = b""  # the backup, where `before` is not what is stored
    one_way: bool = False  # no push takes it back, so a later step's failure leaves it in place


class Done(NamedTuple):
    where: str
    before: Snapshot
    after: State
    id: str  # in the history; empty when no backup is kept

    @property
    def backup(self) -> str:
        """Words to end a message with."""
        return f" (backup {self.id})" if self.id else ""


def change(store: Store, action: str, edit: Edit) -> Done | None:
    def steps() -> list[Step]:
        wanted = edit((before := store.read()).state)
        return [Step(store, before, wanted)] if wanted and wanted != before.state else []

    with operation.recording(store.call, action) as recorded:
        return next(iter(change_all(recorded, steps)), None)


def change_all(recorded: Operation, plan: Callable[[], Sequence[Step]]) -> list[Done]:
    """Take all the steps or none. `plan` reads the states, and runs again after a lost race."""
    with suppress(Conflict):  # the first try does without the import
        return _attempt(recorded, list(plan()))
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Conflict),
        stop=tenacity.stop_after_attempt(ATTEMPTS - 1),
        wait=tenacity.wait_random_exponential(multiplier=0.1, max=3),
        reraise=True,
    )
    return retrying(lambda: _attempt(recorded, list(plan())))


def _attempt(recorded: Operation, steps: list[Step]) -> list[Done]:
    if len(steps) > 1:  # add before removing, so that a kill leaves an object twice, never nowhere
        steps.sort(key=lambda step: bool(compare.turnover(step.before.state, step.wanted)[0]))
    earlier, known = len(interrupts.received), set(recorded.states)
    done: list[tuple[Tracked, Step]] = []
    with interrupts.deferred():
        try:
            kept = [recorded.keep(step.store, step.before, step.original) for step in steps]
            for tracked, step in zip(kept, steps, strict=True):
                _write(recorded, tracked, step)
                done.append((tracked, step))
        except (ShimError, OSError) as error:
            if any(step.one_way for _, step in done) and not recorded.in_doubt:
                raise ShimError(
                    f"only {_places(done)} was written: {error} To finish, run this again."
                ) from None
            if done and not recorded.in_doubt:
                _roll_back(recorded, done, steps[len(done) :], error)
            for place in set() if recorded.in_doubt else recorded.states.keys() - known:
                recorded.drop(recorded.states[place])
            raise
    interrupts.check(earlier)
    record_id = recorded.record.id if recorded.kept else ""
    return [Done(str(t.write), step.before, t.last, record_id) for t, step in done]


def _write(recorded: Operation, tracked: Tracked, step: Step) -> None:
    store, before, wanted = step.store, step.before, step.wanted
    new, touched = compare.contents(wanted), compare.touched(before.state, wanted)
    # Recorded beforehand, and as tfshim means it: if another writer follows, undo must see that.
    earlier, tracked.write.result = tracked.write.result, compare.fingerprint(new)
    failure = stored = None
    try:
        recorded.save()
        stored = store.swap(before, wanted)
    except (Conflict, Locked):  # nothing was written, so there is nothing to look for
        tracked.write.result = earlier
        raise
    except (ShimError, OSError) as error:
        failure = error  # a backend can fail after it has stored the state, so look
    try:
        after = stored or store.read().state
    except (ShimError, OSError) as error:
        recorded.in_doubt = True
        problem = f"cannot tell whether the state was written: {failure or error}"
        raise ShimError(problem + recorded.where(tracked)) from None
    found = new if stored else compare.contents(after)
    landed = all(found.get(name) == new.get(name) for name in touched)
    if failure and not (landed and touched):
        tracked.write.result = earlier
        raise failure
    if not landed:
        recorded.in_doubt = True
        raise ShimError(
            "the state does not hold what tfshim just wrote; another writer may have "
            f"replaced it. Run `terraform plan`.{recorded.where(tracked)}"
        )
    tracked.last, tracked.write.lineage, tracked.written = after, after.lineage, True


def _roll_back(
    recorded: Operation, done: list[tuple[Tracked, Step]], rest: list[Step], cause: Exception
) -> None:
    """Take back the steps so far, unless an object would then be in no state at all."""
    try:
        for step in rest:
            if compare.turnover(step.before.state, step.store.read().state)[0]:
                raise Conflict
        for tracked, step in reversed(done):
            now, old = step.store.read(), step.before
            if compare.contents(now.state) != compare.contents(tracked.last):
                raise Conflict
            _write(recorded, tracked, Step(step.store, now, compare.as_before(now.state, old)))
            tracked.written = old.state is not tracked.first
    except (ShimError, OSError):
        recorded.in_doubt = True
        record = recorded.record
        raise ShimError(
            f"only {_places(done)} was written: {cause} "
            f"No object is lost. To go on, run `tfshim undo {record.undoes or record.id}`."
        ) from None


def _places(done: list[tuple[Tracked, Step]]) -> str:
    return ", ".join(str(tracked.write) for tracked, _ in done)
