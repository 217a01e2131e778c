"""The state that objects leave, and with --to the other one that they go into."""

from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.moves import scene
from tfshim.moves.scene import Changes
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, document, move, places, rehearsal, stores
from tfshim.state.document import State
from tfshim.state.move import Routes


class Side(NamedTuple):
    store: stores.Store
    state: State  # as it was rehearsed

    @property
    def call(self) -> Call:
        return self.store.call

    def rehearse(self, state: State) -> Changes:
        call = self.call
        # Only a refresh can show that another provider configuration still finds an object.
        if not call.invocation.enabled("-refresh", True) and _has_several_providers(call, state):
            call = call.with_invocation(call.invocation.without("-refresh"))
        return rehearsal.rehearse(call, state)


def _has_several_providers(call: Call, state: State) -> bool:
    aliased = any("alias" in block.attributes for block in config.root(call).all("provider"))
    named = {resource.provider for resource in state.resources}
    return aliased or any(
        not (name.startswith("provider") and name.endswith("]")) for name in named
    )


def destination(here: Side, store: stores.Store, state: State) -> Side:
    if places.of(store) == places.of(here.store):
        raise ShimError("both directories have the same state. Leave out --to.")
    side = Side(store, state if state.fields else document.blank(store.call.binary.version))
    if compare.layout(side.state) != compare.layout(here.state):
        raise ShimError("the two states are in different formats. Upgrade the older one first.")
    if here.call.binary.product != side.call.binary.product:
        raise ShimError("one directory uses Terraform and the other OpenTofu. Migrate one first.")
    return side


def rehearse(here: Side, there: Side | None, routes: Routes) -> Changes:
    """What the plans would do after these moves."""
    if not there:
        return here.rehearse(move.moved(here.state, routes))
    arrived = move.put(there.state, here.state, own_addresses(routes), forget=False)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(there.rehearse, arrived)
        own = here.rehearse(move.take(here.state, routes))
    prefix = f"module.{scene.ELSEWHERE.name}."
    return own + [
        replace(
            c,
            address=prefix + c.address,
            previous_address=c.previous_address and prefix + c.previous_address,
        )
        for c in other.result()
    ]


def own_addresses(routes: Routes) -> Routes:
    return {old: scene.plain(new) for old, new in routes.items()}
