"""The proof for one workspace: the new release plans nothing that the old one would not have."""

import os
import uuid
from collections.abc import Callable

from tfshim.capabilities import PROVIDER_SOURCES
from tfshim.errors import ShimError
from tfshim.plans import planfile
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, document, rehearsal
from tfshim.state.document import State
from tfshim.upgrade import causes, changes, old_state, providers, requirements, rewrites
from tfshim.upgrade.causes import Cause, Scope
from tfshim.upgrade.changes import Change
from tfshim.upgrade.old_state import Workspace
from tfshim.upgrade.port import Stack
from tfshim.upgrade.stage import Planned, Stage
from tfshim.upgrade.tree import Tree
from tfshim.upgrade.work import Stuck, Work


class Difference(NamedTuple):
    address: str
    action: str
    attribute: str  # empty where the object as a whole comes or goes
    cause: Cause
    follows: bool = False  # only because another change makes the value unknown


class Proof(NamedTuple):
    workspace: Workspace
    wanted: State | None = None  # as the new release is to have it
    planned: Planned | None = None
    outputs: tuple[Change, ...] = ()
    differences: tuple[Difference, ...] = ()
    work: tuple[Work, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        return self.workspace.is_empty or (bool(self.wanted) and not self.differences)


def staged(call: Call, tree: Tree, stack: Stack) -> Stage:
    for path in stack.found.keys() - stack.texts.keys():
        tree.remove(path)
    for path, text in stack.texts.items():
        tree.put(path, rewrites.with_real_paths(path, text, tree.prefix).encode())
    return Stage(call, tree)


def unnamed_sources(stack: Stack, names: list[str]) -> list[Work]:
    """The providers among these whose source only a person can know."""
    known = requirements.sources(stack.texts, stack.folders)
    return [
        Work(
            f"the configuration does not name one source for the provider {name}",
            f'Add its `source` to `required_providers`: {name} = {{ source = "OWNER/{name}" }}',
        ).at(requirements.first_use(stack.texts, stack.folders, name))
        for name in dict.fromkeys(names)
        if name not in known
    ]


def planned(stage: Stage, stack: Stack, workspace: Workspace) -> Proof:
    """Plan the workspace with its state converted, or raise Stuck. Nothing is judged yet."""
    state = old_state.pulled(workspace)
    if workspace.call.binary.has(PROVIDER_SOURCES):
        if unnamed := unnamed_sources(stack, providers.legacy(state)):
            raise Stuck(unnamed)
        state = providers.qualified(state, requirements.sources(stack.texts, stack.folders))
    marker = str(uuid.uuid4())
    plan = stage.plan(workspace.call, document.encode(state._replace(lineage=marker)))
    rehearsal.check_marker(plan.file, marker)
    fresh = document.decode(planfile.prior_state(plan.file))
    outputs = changes.of_outputs(state, fresh)
    return Proof(workspace, _carried(state, fresh, plan), plan, outputs)


def _carried(state: State, fresh: State, plan: Planned) -> State:
    """The state as applying an empty plan would leave it, taken from the plan with no apply.

    An object that its provider did not find stays, for the user's own plan to judge. So do the
    outputs while changes are pending: in the plan's state they have their future values.
    """
    stored = document.decode(data) if (data := planfile.stored_state(plan.file)) else state
    resources = {resource.address: resource for resource in fresh.resources}
    present = {(str(place), found.deposed) for place, found in fresh.objects()}
    for old in (resource for resource in stored.resources if resource.address.mode == "managed"):
        names = ((str(old.address._replace(key=found.key)), found) for found in old.instances)
        missing = [
            found
            for name, found in names
            if present.isdisjoint({(name, found.deposed), (compare.twin(name), found.deposed)})
        ]
        kept = resources.get(old.address, old._replace(instances=()))
        if missing:
            resources[old.address] = kept._replace(instances=(*kept.instances, *missing))
    # On 0.12 the plan's state can lack an output.
    outputs = state.outputs if plan.changes else state.outputs | fresh.outputs
    carried = fresh.with_resources(resources.values())._replace(
        serial=state.serial,
        lineage=state.lineage,
        writer=state.writer,
        fields=fresh.fields | {"outputs": document.raw(outputs)},
    )
    if sorted(compare.objects(carried).values()) != sorted(compare.objects(state).values()):
        # A provider gave an object another id, or a `moved` block another type.
        return state
    return carried


def judged(
    proof: Proof, stack: Stack, from_oldest: bool, baseline: Callable[[Workspace], list[Change]]
) -> Proof:
    """The old release is asked only where the new one plans something."""
    assert proof.planned
    root, found, remarks = Scope(stack.texts, stack.folders[0]), [], []
    try:
        old = (
            {change.key: change for change in baseline(proof.workspace)}
            if proof.planned.changes
            else {}
        )
    except ShimError as error:
        old = {}
        remarks.append(f"The old release's plan could not be made, so every change counts: {error}")
    for change in proof.planned.changes:
        if (leaves := changes.beyond(change, old.get(change.key))) is not None:
            found += _differences(root, change, leaves, from_oldest)
        if from_oldest:
            found += _suspects(root, change, changes.unseen(change, old.get(change.key)))
    for output in proof.outputs:
        name = output.address.removeprefix("output.")
        leaves = [leaf for leaf in output.leaves if leaf.new or not proof.planned.changes]
        cause = causes.of_output(root, name, leaves) if from_oldest else Cause(None)
        # An output that is a boolean has only got its type.
        typed = all(leaf.new in ("true", "false") for leaf in leaves)
        # No edit keeps a child module's path, and an output has no `ignore_changes`.
        if cause.name and not typed and cause.advice != causes.LOST_PATH:
            found.append(Difference(output.address, output.action, "value", cause))
        elif cause.name or not proof.planned.changes:
            remarks.append(f"{output.address} gets another value. Check what reads it.")
    return proof._replace(differences=tuple(found), remarks=tuple(remarks))


def _suspects(root: Scope, change: Change, unseen: set[changes.Leaf]) -> list[Difference]:
    """Where 0.11 shows no value to compare with, a known cause in the expression is enough."""
    found = dict[Cause, Difference]()
    for leaf in sorted((leaf for leaf in unseen if leaf.new != ""), key=lambda leaf: leaf.path):
        cause = causes.of_object(root, change.address, leaf, from_oldest=True)
        if cause.name and cause.advice != causes.LOST_PATH:  # no edit would answer that one
            attribute = ".".join(leaf.path)
            found.setdefault(cause, Difference(change.address, change.action, attribute, cause))
    return list(found.values())


def _differences(
    root: Scope, change: Change, leaves: list[changes.Leaf], from_oldest: bool
) -> list[Difference]:
    address, action = change.address, change.action
    if not leaves:
        return [Difference(address, action, "", causes.of_object(root, address, None, from_oldest))]
    known = {leaf.kind: leaf for leaf in reversed(leaves) if leaf.new is not None}
    # Most of what a replacement makes unknown is computed, and not what brought it about.
    unknown = max(leaves, key=lambda leaf: "".join(leaf.path[:1]) in change.forcing)
    found = dict[object, Difference]()
    for leaf in sorted(known.values()) or [unknown]:
        cause = causes.of_object(root, address, leaf, from_oldest and bool(known))
        difference = Difference(address, action, ".".join(leaf.path), cause, follows=not known)
        # One item for each place: a set that gains an element differs at every position.
        found.setdefault(
            (leaf.path[:1], cause.spot and (cause.spot.path, cause.spot.line)), difference
        )
    return list(found.values())


def outside_modules(work: list[Work], stack: Stack) -> list[Work]:
    """Errors in a module that was downloaded become one item, at its call."""
    root, found = Scope(stack.texts, stack.folders[0]), []
    downloads = os.path.join(root.folder, ".terraform", "modules", "")
    for item in work:
        if item.file.startswith(downloads):
            names = item.file.removeprefix(downloads).partition(os.sep)[0].split(".")
            scope, name = causes.descend(root, names)
            module = "module." + ".module.".join(names)
            item = Work(
                f"{module} is not local, and needs a newer version",
                "Raise its `version` or `ref`, or copy it here to have it ported.",
            ).at(scope.last("module", name))
        found.append(item)
    return list(dict.fromkeys(found))
