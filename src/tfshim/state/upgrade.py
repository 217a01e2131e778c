"""Bring instances up to their provider's current schema, and change nothing else.

A refresh would do it too, but drops every object that is gone. So a plan, which writes no
state, runs the provider's own upgrader, and only the stale instances are copied out of it.
"""

from tfshim import notes, scratch, shells
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.state import document, stores
from tfshim.state.document import Instance, State
from tfshim.terraform import planfile
from tfshim.terraform.ask import LOCK_FLAGS, VARIABLE_FLAGS, answer, kept

# The parts of an instance that belong to the provider. Taint and dependencies stay.
_PROVIDERS = ("schema_version", "attributes", "attributes_flat", "sensitive_attributes", "private")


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
