"""Making rehearsed moves real: in state, or as `moved` blocks."""

import itertools
import os
from collections.abc import Iterable

from tfshim import files, terragrunt
from tfshim.capabilities import HCL2, MOVED_BLOCKS
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.moves import blocks
from tfshim.moves.scene import Changes
from tfshim.moves.search import Outcome
from tfshim.moves.sides import Side
from tfshim.process.call import Call
from tfshim.state import compare, move, operation, stores, transaction
from tfshim.state.document import State
from tfshim.state.rehearsal import rehearse
from tfshim.state.transaction import Step


def movable(call: Call, as_blocks: bool, may_be_empty: bool = False) -> tuple[stores.Store, State]:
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
    if not (state.resources or may_be_empty):
        raise ShimError(f"the workspace {call.workspace} has no resources in state to move.")
    return store, state


def apply(store: stores.Store, rehearsed: State, routes: move.Routes) -> str:
    """Make all the moves in one write, and return its id in the history."""

    def edit(state: State) -> State:
        _check_unchanged(rehearsed, state, [*routes, *routes.values()])
        return move.moved(state, routes)

    done = transaction.change(store, "moves", edit)
    return done.id if done else ""


def carry(here: Side, there: Side, routes: move.Routes) -> str:
    """Make the moves between two states as one operation, and return its id in the history."""

    def steps() -> list[Step]:
        source, target = here.store.read(), there.store.read()
        _check_unchanged(here.state, source.state, routes)
        held = target.state if target.state.fields else there.state._replace(resources=())
        if there.state.serial:  # otherwise there was no state, and a colleague may have begun one
            _check_unchanged(there.state, target.state, routes.values())
        return [
            Step(here.store, source, move.forgetting(move.take(source.state, routes), routes)),
            Step(
                there.store,
                target,
                move.put(held, move.forgetting(source.state, routes), routes, forget=False),
            ),
        ]

    with operation.recording(here.call, "moves") as recorded:
        return transaction.change_all(recorded, steps)[0].id


def _check_unchanged(rehearsed: State, state: State, involved: Iterable[Address]) -> None:
    names = set(map(str, involved))
    old, new = (
        {
            n: digest
            for n, digest in compare.contents(each).items()
            if n.partition(" (deposed ")[0] in names
        }
        for each in (rehearsed, state)
    )
    if state.lineage != rehearsed.lineage or old != new:
        raise ShimError("these objects changed during the rehearsal. Run it again.")


def write_blocks(call: Call, state: State, outcome: Outcome) -> str:
    """Write a new file of `moved` blocks, and keep it only if it plans as rehearsed."""
    # terragrunt copies a unit's files over those of its source, so the name must be free in both.
    folders = (call.directory, _lasting_directory(call))
    names = itertools.chain(["moved.tf"], (f"moved_{number}.tf" for number in itertools.count(2)))
    name = next(n for n in names if not any(os.path.lexists(os.path.join(f, n)) for f in folders))
    trial, path = (os.path.join(folder, name) for folder in folders)
    # A block for a whole module fails where its old call is still there, so there are two tries.
    stored, reason = [place for place, _ in state.objects()], ""
    for text in dict.fromkeys((blocks.text(outcome.routes, stored), blocks.text(outcome.routes))):
        files.publish(trial, text.encode(), mode=0o644)
        try:
            same = _effects(rehearse(call, state)) == _effects(outcome.after)
            reason = "" if same else "as `moved` blocks these moves give another plan."
        except ShimError as error:
            reason = f"Terraform does not take these moves as `moved` blocks: {error}"
        finally:
            os.unlink(trial)
        if not reason:
            files.publish(path, text.encode(), mode=0o644)
            return path
    raise ShimError(f"{reason} Use --apply.")


def _lasting_directory(call: Call) -> str:
    if not terragrunt.cache_of(call.directory):
        return call.directory
    if unit := terragrunt.unit_of(call.directory):
        return unit
    raise ShimError("this is terragrunt's cache, where a file would be lost. Run it in the unit.")


def _effects(changes: Changes) -> list[tuple[str, list[str]]]:
    return sorted((found.address, found.change.actions) for found in changes)
