"""Upgrade every workspace's state from 0.12 or older, once a plan on a copy has proved it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tfshim import files, notes
from tfshim.binary import TERRAFORM, Binary, last_patch, last_without, version_numbers
from tfshim.cache import Inputs
from tfshim.capabilities import HCL2, PROVIDER_SOURCES
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.guard import approval, labels
from tfshim.process.call import Call
from tfshim.releases import installed
from tfshim.state import compare, localfile, migration, rehearsal, stores
from tfshim.state.stores import FileStore
from tfshim.state.transaction import Step
from tfshim.upgrade import providers

ID = "legacy-providers"


def named_for(call: Call, workspace: str) -> Call:
    """The call in this workspace, with its name in place of `{workspace}` in the arguments."""
    filled = call.invocation.with_values(lambda _, value: value.replace("{workspace}", workspace))
    return call.with_invocation(filled).in_workspace(workspace)


def pending(call: Call) -> list[Step]:
    """For each workspace that needs it: what is stored, and what this release makes of it."""
    steps, here = [], named_for(call, call.workspace)
    names = None if call.invocation.value("-state") else stores.workspaces(here)
    for name in names or [call.workspace]:
        store = stores.source(own := named_for(call, name))
        before = store.read()
        if before.state.version < 4 or providers.legacy(before.state):
            # Only Terraform itself may upgrade a state's format and put its stamp on it.
            pulled = stores.through_terraform(own).read()
            if pulled.state.lineage != before.state.lineage:
                raise ShimError(f"the state of {name} changed while it was read. Run it again.")
            steps += [Step(store, before, pulled.state)] if providers.legacy(pulled.state) else []
    return steps


def proved(steps: list[Step]) -> list[Step]:
    """The steps with their providers named and their originals at hand, or an error."""
    call = steps[0].store.call
    kinds = sorted({kind for step in steps for kind in providers.legacy(step.wanted)})
    sources = providers.sources(call, kinds)
    steps = [step._replace(wanted=providers.qualified(step.wanted, sources)) for step in steps]
    with _sparing(call.path(".terraform.lock.hcl")):
        destroyed = [name for step in steps for name in _destroyed_by_the_next_plan(step)]
    steps = [step._replace(original=_original(step)) for step in steps]
    doubts = []
    if destroyed:
        doubts.append(f"the plan after the upgrade destroys {notes.listed(destroyed)}.")
    if unsaved := [step for step in steps if not step.original]:
        names = notes.listed(step.store.call.workspace for step in unsaved)
        doubts.append(
            f"no release is at hand that pulls the state of {names} without upgrading it, so the "
            f"backup would be no way back. Run `tfshim get {_keeps_the_format(unsaved[0])}` first, "
            "or rely on the backend's own versions."
        )
    if doubts:
        facts = [*destroyed, *(compare.identity(step.before.state) for step in steps)]
        approval.demand(call, ID, " And ".join(doubts), facts)
    return steps


def unchanged(steps: list[Step]) -> list[Step]:
    """The proof holds only for the states that it was made with."""
    for step in steps:
        if compare.identity(step.store.read().state) != compare.identity(step.before.state):
            raise ShimError("a state changed during the rehearsal. Run it again.")
    return steps


@contextmanager
def _sparing(path: str) -> Iterator[None]:
    """`init` writes its lock file beside the configuration, wherever the rest of its work goes."""
    before = localfile.read(path)
    try:
        yield
    finally:
        if not before:
            files.discard(path)
        elif localfile.read(path) != before:
            files.publish(path, before, mode=0o644)


def _destroyed_by_the_next_plan(step: Step) -> list[str]:
    call = step.store.call
    try:
        changes = rehearsal.rehearse(rehearsal.initialised(call, step.wanted), step.wanted)
    except ShimError as error:
        raise ShimError(
            f"{call.binary} cannot plan the workspace {call.workspace} with its state upgraded, so "
            f"nothing was changed. Port the configuration, and pass variables after `--`. {error}"
        ) from None
    doomed = (change for change in changes if "delete" in change.change.actions)
    lost = (change for change in doomed if labels.of_type(change.type) != labels.HARMLESS)
    return [f"{change.address} (in {call.workspace})" for change in lost]


def _keeps_the_format(step: Step) -> str:
    """A pull shows 0.11's objects with flat attributes."""
    flat = all("attributes_flat" in found.fields for _, found in step.wanted.objects())
    return last_without(HCL2 if flat else PROVIDER_SOURCES)


def _original(step: Step) -> bytes:
    """The state in the format that it is stored in, or nothing if that cannot be had."""
    call = step.store.call
    if isinstance(step.store, FileStore):
        return step.before.data
    present = installed.versions(TERRAFORM, call.settings, Inputs())
    wanted = _keeps_the_format(step)
    series = [version for version in present if last_patch(version) == wanted]
    with suppress(ShimError):
        if version := max(series, key=version_numbers, default=""):
            old = call._replace(binary=Binary(present[version], TERRAFORM, version))
            kind, settings = backend.in_use(call)
            block = {kind: {name: value for name, value in settings.items() if value is not None}}
            private = migration.attached(old, [json.dumps({"terraform": {"backend": block}})])
            pulled = stores.BackendStore(private.in_workspace(call.workspace), kind).read()
            same = pulled.state.lineage == step.before.state.lineage
            if same and compare.same_objects(pulled.state, step.before.state):
                return pulled.data
    return b""
