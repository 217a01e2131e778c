"""A plan's changes, from the JSON that `show -json` prints."""

from collections.abc import Iterator
from typing import Any

from tfshim.errors import ShimError
from tfshim.guard import patterns
from tfshim.output.plan_text import PlannedChange, Values
from tfshim.plans import plan

_ACTIONS = frozenset(("no-op", "create", "read", "update", "delete", "forget"))
_OWN_VALUES = ("self", "count", "each", "path", "terraform")


def read(document: "plan.Document") -> tuple[list[PlannedChange], int]:
    """The changes, and how many objects the state had."""
    before = list(_prior_objects(document.prior_state.values.root_module))
    tainted = {name for name, found in before if found.tainted and not found.deposed_key}
    provisioned = set(_maybe_provisioned(document.configuration.root_module))
    # The attributes as they are stored, since an apply with no saved plan sees only those.
    stored = {(item.address, item.deposed): item.change.before for item in document.resource_drift}
    changes = []
    for item in document.resource_changes:
        if item.mode in ("data", "ephemeral") or not (action := _action(item)):
            continue
        change = PlannedChange(
            item.address,
            action,
            item.action_reason,
            tainted=item.action_reason == "replace_because_tainted" or item.address in tainted,
            deposed=item.deposed,
            previous=item.previous_address,
            provisioned=patterns.without_keys(item.address) in provisioned,
        )
        if change.destroys:
            values = plan.value(stored.get((item.address, item.deposed), item.change.before))
            change = change._replace(values=_mapping(values))
        if action in ("create", "delete"):
            known = plan.value(item.change.after if action == "create" else item.change.before)
            change = change._replace(traits=frozenset(map(hash, leaves("", known))))
        if names := item.change.forcing:
            unknown = _mapping(plan.value(item.change.after_unknown))
            waits = all("True" in str(unknown.get(name)) for name in names)
            change = change._replace(forcing=names, consequence=waits)
        changes.append(change)
    return changes, len(before) or sum(
        c.change.actions != ["create"] for c in document.resource_changes
    )


def is_a_destroy(document: "plan.Document") -> bool:
    """The JSON does not name the mode. But only a destroy deletes everything with no reason."""
    live = [c for c in document.resource_changes if c.mode == "managed" and not c.deposed]
    prior = [
        o for _, o in _prior_objects(document.prior_state.values.root_module) if not o.deposed_key
    ]
    unexplained = all(c.change.actions == ["delete"] and not c.action_reason for c in live)
    return unexplained and 0 < len(live) == len(prior)


def _action(item: "plan.ResourceChange") -> str:
    actions = item.change.actions
    if not _ACTIONS.issuperset(actions):
        raise ShimError("the plan has an action that tfshim does not know. Upgrade tfshim.")
    if "delete" in actions:
        return "replace" if len(actions) > 1 else "delete"
    if "forget" in actions or actions == ["create"]:
        return "forget" if "forget" in actions else "create"
    return "move" if item.previous_address else ""


def _mapping(value: Any) -> Values:
    return value if isinstance(value, dict) else {}


def leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """The plain values inside a value, each with the name that is nearest to it."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else ((name, v) for v in value):
            yield from leaves(key, item)
    elif value not in (None, ""):
        yield name, str(value)


def _prior_objects(module: "plan.PriorModule") -> Iterator[tuple[str, "plan.PriorObject"]]:
    for found in (found for found in module.resources if found.mode == "managed"):
        yield found.full_address(module.address), found
    for child in module.child_modules:
        yield from _prior_objects(child)


def _maybe_provisioned(module: "plan.ConfiguredModule", prefix: str = "") -> Iterator[str]:
    """The JSON does not say when a provisioner runs. One that refers to others runs at creation."""
    for resource in module.resources:
        for provisioner in resource.provisioners:
            named = (text for key, text in leaves("", provisioner) if key == "references")
            if all(text.partition(".")[0] in _OWN_VALUES for text in named):
                yield prefix + resource.address
    for name, calling in module.module_calls.items():
        yield from _maybe_provisioned(calling.module, f"{prefix}module.{name}.")
