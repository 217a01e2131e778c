"""Bring instances up to their provider's current schema, and change nothing else.

A refresh would do it too, but drops every object that is gone. So a plan, which writes no
state, runs the provider's own upgrader, and only the stale instances are copied out of it.
"""

import functools
import json
from collections.abc import Callable
from typing import Any

from tfshim import notes, scratch, shells
from tfshim.ask import answer, ask, early_variables, users_flags
from tfshim.capabilities import NO_DIRECTORY_OPERAND, UPGRADES_WITHOUT_REFRESH
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.invocation.parse import LOCK_FLAGS, VARIABLE_FLAGS, flag
from tfshim.output.result import Result
from tfshim.plans import planfile
from tfshim.process.call import Call, Run
from tfshim.state import document, stores, transaction
from tfshim.state.document import Instance, State

# The parts of an instance that belong to the provider. Taint and dependencies stay.
_PROVIDERS = ("schema_version", "attributes", "attributes_flat", "sensitive_attributes", "private")


def named_by(result: Result, pattern: str) -> list[Address]:
    """The address that `pattern` finds in each error, if there is no error of another kind."""
    named = [address.parse(found[1].replace('\\"', '"')) for found in result.sole_cause(pattern)]
    return list(dict.fromkeys(filter(None, named))) if all(named) else []


def run_again(
    call: Call, run: Run, fix_id: str, failed: Result, find: Callable[[Result], list[Address]]
) -> Result:
    """Upgrade what an error names and run again, for as long as each error names more."""
    store = stores.source(call := _sparing_the_input(call))
    done: list[Address] = []
    try:
        while stale := [place for place in find(failed) if place not in done]:
            edit = functools.partial(upgraded, store, stale=stale)
            if not transaction.change(store, fix_id, edit):
                raise ShimError("a plan did not upgrade them. Apply once without -target.")
            done += stale
            failed = run(call)
    finally:
        if done:
            notes.note(fix_id, f"upgraded {notes.listed(done)} to the provider's schema")
    return failed


def _sparing_the_input(call: Call) -> Call:
    """With `-state=a -state-out=b`, `a` must not change, so work on a copy of it."""
    store = stores.source(call)
    if store == stores.destination(call):
        return call
    copy = scratch.save("terraform.tfstate", store.read().data)
    return call.with_invocation(call.invocation.without("-state").adding(flag("-state", copy)))


def schemas(call: Call) -> dict[tuple[str, str], dict[str, Any]]:
    """By mode and type. There are none where the providers cannot be asked."""
    shown = ask(call, "providers", "schema", "-json", *early_variables(call))
    providers = {} if shown.status else json.loads(shown.stdout).get("provider_schemas", {})
    return {
        (mode, kind): schema["block"]
        for provider in providers.values()
        for mode, part in (("managed", "resource_schemas"), ("data", "data_source_schemas"))
        for kind, schema in provider.get(part, {}).items()
    }


def undecodable(call: Call, state: State) -> list[Address]:
    """The instances with attributes that their provider's schema no longer has."""
    known = schemas(call)
    return [
        place
        for place, found in state.objects()
        if (block := known.get((place.mode, place.type)))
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
    words += users_flags(call, *VARIABLE_FLAGS, *LOCK_FLAGS, "-parallelism")
    words += [f"-target={target}" for target in dict.fromkeys(a.resource for a in stale)]
    if call.binary.has(UPGRADES_WITHOUT_REFRESH):  # earlier releases upgrade only what they refresh
        words.append("-refresh=false")
    if call.config_directory != call.directory and not call.binary.has(NO_DIRECTORY_OPERAND):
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
