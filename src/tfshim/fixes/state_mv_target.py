"""Up to 0.12.21, `state mv` refuses new targets, or succeeds and records the wrong `each`.

Before .18 a keyed target needs its resource to be in state, and before .7 any target needs its
module. Before .22 the resource keeps its old `each`, and a later plan finds it empty.
"""

import re
from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.fixes import Fix, Run
from tfshim.invocation import address
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State

ID = "state-mv-target"
_NO_TARGET = r"Cannot move to .+ does not exist in the current state\."


def recover(call: Call, run: Run) -> Result:
    from tfshim.state import move, mv_command, stores, transaction

    result = run(call._replace(hold_errors=True))
    source, destination = map(address.parse, call.invocation.operands)
    if not (source and destination) or result.interrupted:
        return result
    errors = diagnostics.errors(result.stderr)
    if result.status and errors and all(re.fullmatch(_NO_TARGET, e.detail) for e in errors):
        result = mv_command.perform(call, ID, move.Move(source, destination), result)
        notes.note(ID, f"{call.binary} cannot move to a new address, so tfshim did it")
    elif not (result.status or call.invocation.enabled("-dry-run")):

        def correct(state: "State") -> "State":
            arrived = any(place == destination for place, _ in state.objects())
            modes = {destination.resource: move.each_mode(destination.key)}
            return move.forgetting(move.with_each(state, modes if arrived else {}), [source])

        if transaction.change(stores.destination(call), ID, correct):
            notes.note(
                ID, f"brought `each` and dependencies in line with the move to {destination}"
            )
    return result


FIX = Fix(
    id=ID,
    summary="Makes `state mv` end as it does on 0.12.31.",
    report="https://github.com/hashicorp/terraform/commit/a5cb36b34c",
    versions={"terraform": ">=0.12,<0.12.22"},
    commands=("state mv",),
    tested="replay",
    order=60,
    when=lambda call: len(call.invocation.operands) == 2,
    recover=recover,
)
