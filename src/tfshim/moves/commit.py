"""Making rehearsed moves real: in state, or as `moved` blocks."""

import itertools
import os

from tfshim import files, terragrunt
from tfshim.capabilities import HCL2, MOVED_BLOCKS
from tfshim.errors import ShimError
from tfshim.moves import movesfile
from tfshim.moves.search import Changes, Outcome
from tfshim.process.call import Call
from tfshim.state import compare, move, stores, transaction
from tfshim.state.document import State
from tfshim.state.rehearsal import rehearse


def movable(call: Call, as_blocks: bool) -> tuple[stores.Store, State]:
    if not call.binary.has(MOVED_BLOCKS if as_blocks else HCL2):
        needs = (
            "--write needs Terraform 1.1; use --apply" if as_blocks else "it needs Terraform 0.12"
        )
        raise ShimError(f"cannot do this with {call.binary}: {needs}.")
    if stores.encrypted(call):
        raise ShimError(
            "a rehearsal would store the encrypted state decrypted. Use `moved` blocks."
        )
    store = stores.source(call)
    state = store.read().state
    if state.version < 4:
        raise ShimError("the state is in 0.11's format. Apply once before you refactor.")
    if not state.resources:
        raise ShimError(f"the workspace {call.workspace} has no resources in state to move.")
    return store, state


def apply(store: stores.Store, rehearsed: State, routes: move.Routes) -> str:
    """Make all the moves in one write, and return its id in the history."""

    def involved(state: State) -> object:
        places = set(map(str, (*routes, *routes.values())))
        held = compare.contents(state).items()
        return {name: digest for name, digest in held if name.partition(" (deposed ")[0] in places}

    def edit(state: State) -> State:
        if state.lineage != rehearsed.lineage or involved(state) != involved(rehearsed):
            raise ShimError("these objects changed during the rehearsal. Run it again.")
        return move.moved(state, routes)

    done = transaction.change(store, "moves", edit)
    return done.id if done else ""


def write_blocks(call: Call, state: State, outcome: Outcome) -> str:
    """Write a new file of `moved` blocks, and keep it only if it plans as rehearsed."""
    # terragrunt copies a unit's files over those of its source, so the name must be free in both.
    folders = (call.directory, _lasting_directory(call))
    names = itertools.chain(["moved.tf"], (f"moved_{number}.tf" for number in itertools.count(2)))
    name = next(n for n in names if not any(os.path.lexists(os.path.join(f, n)) for f in folders))
    trial, path = (os.path.join(folder, name) for folder in folders)
    files.publish(trial, text := movesfile.blocks(outcome.routes).encode(), mode=0o644)
    try:
        if _effects(rehearse(call, state)) != _effects(outcome.after):
            raise ShimError("as `moved` blocks these moves give another plan. Use --apply.")
    finally:
        os.unlink(trial)
    files.publish(path, text, mode=0o644)
    return path


def _lasting_directory(call: Call) -> str:
    if not terragrunt.cache_of(call.directory):
        return call.directory
    if unit := terragrunt.unit_of(call.directory):
        return unit
    raise ShimError("this is terragrunt's cache, where a file would be lost. Run it in the unit.")


def _effects(changes: Changes) -> list[tuple[str, list[str]]]:
    return sorted((found.address, found.change.actions) for found in changes)
