"""The one way that the shim changes state: read, back up, edit, swap, verify, record."""

from collections.abc import Callable
from typing import NamedTuple

from tfshim.errors import ShimError
from tfshim.state import compare, history
from tfshim.state.document import State
from tfshim.state.locks import Locked
from tfshim.state.stores import Conflict, Store
from tfshim.terraform import interrupts

ATTEMPTS = 10
# Returns the state that it wants, or None for no change. Runs again after a lost race.
Edit = Callable[[State], State | None]


class Change(NamedTuple):
    before: State
    after: State
    entry: history.Entry


def change(store: Store, action: str, edit: Edit) -> Change | None:
    import tenacity

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Conflict),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_random_exponential(multiplier=0.1, max=3),
        reraise=True,
    )
    return retrying(_attempt, store, action, edit)


def _attempt(store: Store, action: str, edit: Edit) -> Change | None:
    settings = store.call.settings
    before = store.read()
    wanted = edit(before.state)
    if wanted is None or wanted == before.state:
        return None
    new, touched = compare.contents(wanted), compare.touched(before.state, wanted)
    earlier = len(interrupts.received)
    with interrupts.deferred():
        entry = history.begin(store, action, before)
        failure = stored = None
        try:
            stored = store.swap(before, wanted)
        except (Conflict, Locked):  # nothing was sent
            history.discard(settings, entry.id)
            raise
        except (ShimError, OSError) as error:
            failure = error  # a backend can fail after it has stored the state, so look
        backup = history.backup_path(settings, entry.id)
        try:
            after = stored or store.read().state
        except ShimError as error:
            raise ShimError(
                f"cannot tell whether the state was written: {failure or error} "
                f"The state from before is in {backup}."
            ) from None
        found = new if stored else compare.contents(after)
        landed = all(found.get(name) == new.get(name) for name in touched)
        if failure and not (landed and touched):
            history.discard(settings, entry.id)
            raise failure
        if not landed:
            raise ShimError(
                "the state does not hold what tfshim just wrote; another writer may have "
                f"replaced it. Run `terraform plan`. The state from before is in {backup}."
            )
        # Recorded as tfshim wrote it: if another writer has followed, undo must see that.
        entry = history.finish(settings, entry, before.state, after, compare.fingerprint(new))
    interrupts.check(earlier)
    return Change(before.state, after, entry)
