"""Up to 0.12.21, `state mv` refuses new targets, or succeeds and records the wrong `each`.

Before .18 a keyed target needs its resource to be in state, and before .7 any target needs its
module. Before .22 the resource keeps its old `each`, and a later plan finds it empty.
"""

from tfshim import notes
from tfshim.fixes import STATE, Call, Fix, Result, Run, on
from tfshim.invocation import address
from tfshim.state import document, move, mv_command, stores, transaction

ID = "state-mv-target"
_NO_TARGET = r": Cannot move to .+ does not exist in the current state\.$"


def wrap(call: Call, run: Run) -> Result:
    result = run(call)
    source, destination = map(address.parse, call.invocation.operands)
    if not (source and destination) or result.interrupted:
        return result
    if result.sole_cause(_NO_TARGET):
        result = mv_command.perform(call, ID, move.Move(source, destination), result)
        return result.with_note(ID, f"{call.binary} cannot move to a new address, so tfshim did it")
    if not (result.status or call.invocation.enabled("-dry-run")):

        def correct(state: "document.State") -> "document.State":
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
    kind=STATE,
    summary="Makes `state mv` end as it does on 0.12.31.",
    report="https://github.com/hashicorp/terraform/commit/a5cb36b34c",
    versions={"terraform": ">=0.12,<0.12.22"},
    commands=on("state mv"),
    tested="replay",
    when=lambda call: len(call.invocation.operands) == 2,
    wrap=wrap,
    mends_errors=True,
)
