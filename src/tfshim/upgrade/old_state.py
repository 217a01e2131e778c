"""Every workspace's state: reading it, finding its original, and writing what was proved."""

import itertools
import json
import os
from collections.abc import Callable

from tfshim import files, notes, scratch
from tfshim.ask import ask
from tfshim.binary import TERRAFORM, TOFU, Binary, last_without, terraform
from tfshim.capabilities import HCL2, PROVIDER_SOURCES, READS_NEWER_STATE
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.invocation.parse import LOCK_FLAGS
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, migration, operation, stores, transaction
from tfshim.state.document import Snapshot, State
from tfshim.state.stores import BackendStore, FileStore, Store
from tfshim.state.transaction import Done, Step
from tfshim.upgrade import binaries, providers

_OUT_OF_DATE = r"\b[Ii]nitialization required"


class Workspace(NamedTuple):
    call: Call  # in the user's directory, with the new release and this workspace's arguments
    store: Store
    before: Snapshot  # a remote state comes as the new release's pull shows it

    @property
    def name(self) -> str:
        return self.call.workspace

    @property
    def is_local(self) -> bool:
        return isinstance(self.store, FileStore)

    @property
    def is_empty(self) -> bool:
        return not compare.contents(self.before.state)

    @property
    def is_legacy(self) -> bool:
        """Whether it is from before providers had sources."""
        state = self.before.state
        return not self.is_empty and (state.version < 4 or bool(providers.legacy(state)))


def named_for(call: Call, workspace: str) -> Call:
    """The call in this workspace, with its name in place of `{workspace}` in the arguments."""
    filled = call.invocation.with_values(lambda _, value: value.replace("{workspace}", workspace))
    return call.with_invocation(filled).in_workspace(workspace)


def recorded_settings(call: Call) -> dict[str, object]:
    """With all that -backend-config gave at `init`."""
    return {name: value for name, value in backend.in_use(call).config.items() if value is not None}


def check_backend(call: Call) -> None:
    """The upgrade goes by what `init` recorded, so it would bury a change that is still to come."""
    if backend.recorded(call) and ask(call, "workspace", "list").search(_OUT_OF_DATE):
        raise ShimError(
            "the backend's block is not the one that `init` recorded, so it is not clear which "
            "state to upgrade. Run `terraform init`, and then this again."
        )


def connected(call: Call) -> Call:
    """A call that reaches the directory's backend, whichever release its files are for."""
    if (kind := backend.in_use(call).type) == "local":
        return call
    text = json.dumps({"terraform": {"backend": {kind: recorded_settings(call)}}})
    there = migration.attached(call, [text], hidden=(".tfvars", ".tfvars.json"))
    return there.with_invocation(there.invocation, *call.invocation.only(*LOCK_FLAGS))


def workspaces(call: Call, reaching: Call) -> list[Workspace]:
    """`reaching` is the call itself, or what `connected` made of it. No lock is taken."""
    found, unlocked = [], stores.past_own_lock(reaching)
    for name in _names(call, reaching):
        store, reading = (stores.source(named_for(each, name)) for each in (reaching, unlocked))
        found.append(Workspace(named_for(call, name), store, reading.read()))
    return found


def _names(call: Call, reaching: Call) -> list[str]:
    here = named_for(reaching, call.workspace if reaching is call else "default")
    return (not call.invocation.value("-state") and stores.workspaces(here)) or [call.workspace]


def _generation(release: Binary) -> int:
    """As `compare.layout` counts them."""
    return release.has(HCL2) + release.has(PROVIDER_SOURCES)


def writer(workspace: Workspace, usual: Binary | None) -> Binary | None:
    """The release that the state belongs to. `usual` is the one that the directory had.

    A pull hides the stamp, but it shows 0.11's objects with flat attributes, and 0.12's providers.
    """
    state, target = workspace.before.state, workspace.call.binary
    if workspace.is_local:
        by_tofu = any("opentofu" in resource.provider for resource in state.resources)
        stamp = Binary("", TOFU if by_tofu else TERRAFORM, state.writer or last_without(HCL2))
        if not usual or _generation(usual) != _generation(stamp) or binaries.same(stamp, target):
            return stamp
        between = not (binaries.is_later(stamp, usual) or binaries.is_later(usual, target))
        return usual if between else stamp
    if not state.resources:
        return usual
    if not providers.legacy(state):
        return usual if usual and _generation(usual) == _generation(target) else None
    flat = all("attributes_flat" in found.fields for _, found in state.objects())
    series = terraform(binaries.first_of_series(last_without(HCL2 if flat else PROVIDER_SOURCES)))
    return usual if usual and _generation(usual) == _generation(series) else series


def pulled(workspace: Workspace) -> State:
    """The state in the new release's format. Only Terraform itself may convert one."""
    if not workspace.is_local:
        return workspace.before.state
    folder = os.path.dirname(scratch.save(backend.STATE, workspace.before.data))
    files.publish(os.path.join(folder, "main.tf"), b"", durable=False)
    there = migration.in_private(workspace.call, folder, "plan")
    return BackendStore(there, "local").read().state


class OldPulls:
    """Each state in the format that it is stored in, which takes the old release to pull."""

    def __init__(self, usual: Binary | None) -> None:
        self.usual = usual
        self._calls: dict[Binary, Call] = {}
        self._found: dict[str, bytes] = {}

    def of(self, workspace: Workspace) -> bytes:
        if workspace.is_local or not (old := writer(workspace, self.usual)):
            return workspace.before.data
        if workspace.name not in self._found:
            self._found[workspace.name] = self._pull(workspace, old)
        return self._found[workspace.name]

    def _pull(self, workspace: Workspace, old: Binary) -> bytes:
        call, before = workspace.call, workspace.before.state
        if old not in self._calls:
            own = call._replace(binary=binaries.reading(call, old))
            self._calls[old] = stores.past_own_lock(connected(own))
        try:
            found = stores.source(self._calls[old].in_workspace(workspace.name)).read()
        except ShimError as error:
            if "newer than current" in str(error) and not workspace.is_legacy:
                return workspace.before.data  # a run that was cut short has upgraded it
            raise
        if found.state.lineage != before.lineage or not compare.same_objects(found.state, before):
            raise ChangedMeanwhile(workspace.name)
        return found.data


class ChangedMeanwhile(ShimError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"the state of the workspace {name} changed during the rehearsal, so no state was "
            "written. Run this again."
        )


def is_one_way(workspace: Workspace, usual: Binary | None) -> bool:
    """Whether the old release can neither read nor replace the state once it is written."""
    old = writer(workspace, usual)
    return not workspace.is_local and bool(old and old.lacks(READS_NEWER_STATE))


def steps(proved: list[tuple[Workspace, State]], pulls: OldPulls) -> tuple[list[Step], str]:
    """The writes, and the doubt that needs an approval if an original cannot be had."""
    found, unsaved, cause = [], [], ""
    for workspace, wanted in proved:
        original = b""
        try:
            original = pulls.of(workspace)
        except ChangedMeanwhile:
            raise
        except ShimError as error:
            unsaved.append(workspace.name)
            cause = str(error)
        one_way = is_one_way(workspace, pulls.usual)
        found.append(Step(workspace.store, workspace.before, wanted, original, one_way))
    return found, cause and (
        f"the old release cannot pull the state of {notes.listed(unsaved)}, so the backup would be "
        f"no way back: {cause} Or else rely on the backend's own versions."
    )


def check_unchanged(call: Call, reaching: Call, rehearsed: list[Workspace]) -> None:
    """The proof holds only for the workspaces and the states that it was made with.

    A backend that locks in order to read does so here, and so shows a run that is under way.
    """
    if names := set(_names(call, reaching)) ^ {workspace.name for workspace in rehearsed}:
        raise ChangedMeanwhile(min(names))
    for workspace in rehearsed:
        now, then = workspace.store.read().state, workspace.before.state
        if compare.identity(now) != compare.identity(then):
            raise ChangedMeanwhile(workspace.name)


def write(
    recorded: operation.Operation, steps: list[Step], check: Callable[[], None]
) -> list[Done]:
    """The caller has run `check`. It runs again after a lost race, and names the workspace."""
    attempts = itertools.count()

    def plan() -> list[Step]:
        if next(attempts):
            check()
        return steps

    if any(step.one_way for step in steps):
        recorded.record.obstacle = operation.ONE_WAY
    try:
        return transaction.change_all(recorded, plan)
    finally:
        for tracked in recorded.states.values():  # and not the private one that reached it
            tracked.write.directory = recorded.call.directory
