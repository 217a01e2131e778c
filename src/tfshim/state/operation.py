"""One command's record in the making, with every state that it writes."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from tfshim import files
from tfshim.errors import ShimError, describe
from tfshim.process import interrupts
from tfshim.process.call import Call
from tfshim.state import compare, expiry, history, localfile, places, stores
from tfshim.state.document import Snapshot, State
from tfshim.state.history import Record, Write
from tfshim.state.stores import Store

RIVAL = "another writer changed the state at the same time"
ONE_WAY = "it upgraded a remote state, and no release can push it back"
_current: list["Operation"] = []


class Tracked(msgspec.Struct):
    store: Store
    write: Write
    first: State
    last: State
    written: bool = False  # by the shim itself
    # Each change that the shim did not make itself: the user's Terraform did, or a rival.
    changes: list[tuple[State, State]] = []


class Operation:
    def __init__(self, call: Call, action: str, names: Sequence[str] = ()) -> None:
        now = time.time()
        self.call, self.settings = call, call.settings
        self.record = Record(
            id=time.strftime("%Y%m%d-%H%M%S-", time.gmtime(now)) + os.urandom(3).hex(),
            time=now,
            clock=expiry.clock(),
            days=call.settings.history_days,
            action=action,
            names=list(names),
            directory=call.directory,
        )
        self.states: dict[str, Tracked] = {}
        self.in_doubt = False  # the shim could not see how a write ended
        self.cleanup = ExitStack()

    def keep(self, store: Store, before: Snapshot, original: bytes = b"") -> Tracked:
        """Keep a backup, or raise: with no backup there is no edit."""
        if tracked := self.states.get(place := places.of(store)):
            self.observe(tracked, before.state)
            return tracked
        # Only Terraform can encrypt, so such a state goes through it and leaves no copy.
        if stores.encrypted(store.call) and (
            self.record.days or isinstance(store, stores.FileStore)
        ):
            raise ShimError("the state is encrypted, and tfshim never stores a decrypted backup.")
        number = f".{len(self.states) + 1}" if self.states else ""
        write = Write(
            place=place,
            location=store.location,
            workspace=store.call.workspace,
            backup=f"{self.record.id}{number}.tfstate" if self.record.days else "",
            serial=before.state.serial,
            lineage=before.state.lineage,
            directory=store.call.directory,
        )
        tracked = self.states[place] = Tracked(store, write, before.state, before.state)
        try:
            self.save(write, original or before.data)
        except ShimError:
            self.drop(tracked)
            raise
        return tracked

    def save(self, write: Write | None = None, backup: bytes = b"") -> None:
        folder = self.settings.history_directory()
        try:
            if not self.record.sequence:
                self._begin(folder)
            if write and write.backup:
                files.publish(os.path.join(folder, write.backup), backup)
            self.record.writes = [tracked.write for tracked in self.states.values()]
            history.save(self.settings, self.record)
        except OSError as error:
            raise ShimError(
                f"cannot keep a backup in {folder} ({describe(error)}). "
                "Free some space, or set TFSHIM_HOME to a writable directory."
            ) from None

    def _begin(self, folder: str) -> None:
        marker = os.path.join(files.private_directory(folder), self.record.id + expiry.OPEN)
        self.cleanup.enter_context(localfile.held(marker))
        self.record.home = places.home(self.call)
        earlier = history.records(self.settings)
        self.record.sequence = 1 + (earlier[0].sequence if earlier else 0)

    def drop(self, *states: Tracked) -> None:
        """Leave out states that were not written after all."""
        for tracked in states:
            del self.states[tracked.write.place]
            files.discard(history.path(self.settings, tracked.write.backup))

    def observe(self, tracked: Tracked, state: State) -> None:
        """Note what a state holds now."""
        if state is not tracked.last:
            held = compare.contents(state)
            if held != compare.contents(tracked.last) or compare.upgraded(tracked.last, state):
                tracked.changes.append((tracked.last, state))
                tracked.write.result = compare.fingerprint(held)
        tracked.last, tracked.write.lineage = state, state.lineage

    def conclude(self, explains: Callable[[Tracked, State, State], bool], obstacle: str) -> None:
        """Judge the changes that the shim did not make itself."""
        for tracked in self.states.values():
            if not all(explains(tracked, *change) for change in tracked.changes):
                self.record.obstacle = self.record.obstacle or obstacle
            tracked.written |= bool(tracked.changes)
            tracked.changes = []

    @property
    def kept(self) -> bool:
        return bool(self.record.days) and any(t.written for t in self.states.values())

    def where(self, tracked: Tracked) -> str:
        """A sentence for an error, on where the state from before is."""
        path = history.path(self.settings, tracked.write.backup)
        return f" The state from before is in {path}." if tracked.write.backup else ""

    @interrupts.deferred()
    def end(self) -> None:
        self.conclude(lambda *_: False, RIVAL)
        for tracked in list(self.states.values()):
            if not (tracked.written or self.in_doubt):
                self.drop(tracked)
            elif not tracked.write.is_file and compare.upgraded(tracked.first, tracked.last):
                self.record.obstacle = ONE_WAY
        self.record.finished = not self.in_doubt
        with suppress(ShimError):  # the writes are done; the record then says their end is unknown
            if self.kept or (self.states and self.in_doubt):
                self.save()
            elif self.record.sequence:
                history.discard(self.settings, self.record)
        self.cleanup.close()
        if self.record.sequence and not self.in_doubt:
            expiry.close(self.settings, self.record.id)
            expiry.sweep(self.settings, self.record)


@contextmanager
def recording(call: Call, action: str, names: Sequence[str] = ()) -> Iterator[Operation]:
    """All that is written inside is one operation, also what an inner `recording` writes."""
    if _current:
        yield _current[0]
        return
    _current.append(Operation(call, action, names))
    try:
        yield _current[0]
    finally:
        _current.pop().end()
