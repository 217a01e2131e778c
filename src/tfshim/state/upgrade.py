"""Bring instances up to their provider's current schema, and change nothing else.

A refresh would do it too, but drops every object that is gone. So a plan, which writes no
state, runs the provider's own upgrader, and only the stale instances are copied out of it.
"""

import json
from typing import Any

from tfshim import notes, scratch, shells
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.invocation.parse import LOCK_FLAGS, VARIABLE_FLAGS, flag
from tfshim.state import document, stores, transaction
from tfshim.state.document import Instance, State
from tfshim.terraform import planfile
from tfshim.terraform.ask import answer, ask, early_variables, kept
from tfshim.terraform.call import Call

# The parts of an instance that belong to the provider. Taint and dependencies stay.
_PROVIDERS = ("schema_version", "attributes", "attributes_flat", "sensitive_attributes", "private")


def upgrade(call: Call, action: str, stale: list[Address]) -> None:
    store = stores.source(call)
    if not transaction.change(store, action, lambda state: upgraded(store, state, stale)):
        raise ShimError("a plan did not upgrade these instances. Apply once without -target.")


def sparing_the_input(call: Call) -> Call:
    """With `-state=a -state-out=b`, `a` must not change, so work on a copy of it."""
    store = stores.source(call)
    if store == stores.destination(call):
        return call
    copy = scratch.save("terraform.tfstate", store.read().data)
    return call.instead(call.invocation.without("-state").adding(flag("-state", copy)))


def undecodable(call: Call, state: State) -> list[Address]:
    """The instances with attributes that their provider's schema no longer has."""
    shown = ask(call, "providers", "schema", "-json", *early_variables(call))
    providers = {} if shown.status else json.loads(shown.stdout).get("provider_schemas", {})
    schemas = {
        (mode, kind): schema["block"]
        for provider in providers.values()
        for mode, part in (("managed", "resource_schemas"), ("data", "data_source_schemas"))
        for kind, schema in provider.get(part, {}).items()
    }
    return [
        place
        for place, found in state.objects()
        if (block := schemas.get((place.mode, place.type)))
        and not found.deposed
        and _has_extras(document.field(found.fields, "attributes", Any, None), block)
    ]


def _has_extras(value: Any, block: dict[str, Any]) -> bool:
    if isinstance(value, list):
        return any(_has_extras(item, block) for item in value)
    nested = block.get("block_types", {})
    return isinstance(value, dict) and any(
        nested[name].get("nesting_mode") != "map" and _has_extras(item, nested[name]["block"])
        if name in nested
        else name not in block.get("attributes", {})
        for name, item in value.items()
    )


def upgraded(store: stores.Store, state: State, stale: list[Address]) -> State:
    call = store.call
    if stores.encrypted(call):
        raise ShimError("the state is encrypted, so tfshim leaves it alone.")
    plan = scratch.path("upgrade.tfplan")
    words = ["plan", "-input=false", "-no-color", f"-out={plan}", *store.flags]
    words += kept(call, *VARIABLE_FLAGS, *LOCK_FLAGS, "-parallelism")
    words += [f"-target={target}" for target in dict.fromkeys(a.resource for a in stale)]
    if call.binary.since("1.0"):  # earlier releases upgrade only what they refresh
        words.append("-refresh=false")
    if call.config_directory != call.directory and not call.binary.since("0.15"):
        words.append(call.config_directory)
    answer(call, *words)
    return spliced(state, document.decode(planfile.prior_state(plan)), stale)


def spliced(state: State, planned: State, stale: list[Address]) -> State:
    fresh = {place: found for place, found in planned.objects() if not found.deposed}
    fresh = {place.twin: found for place, found in fresh.items()} | fresh
    if gone := [str(place) for place in stale if place not in fresh]:
        raise ShimError(
            f"{notes.listed(gone)} cannot be upgraded, as the object no longer exists. If that "
            f"is expected, run: {shells.pasteable('terraform', 'state', 'rm', *gone)}"
        )
    wanted = set(stale)

    def splice(resource: Address, old: Instance) -> Instance:
        place = resource._replace(key=old.key)
        if place not in wanted or old.deposed:
            return old
        new = {name: value for name, value in fresh[place].fields.items() if name in _PROVIDERS}
        own = {name: v for name, v in old.fields.items() if name in new or name not in _PROVIDERS}
        return old._replace(fields=own | new)

    return state.with_resources(
        r._replace(instances=tuple(splice(r.address, instance) for instance in r.instances))
        for r in state.resources
    )
