"""`state mv` refuses a source that names exactly one object, but not in the way it is stored.

That is a whole resource with one instance, `r[0]` for a 0.11 `count = 1` resource, which has no
index, and the `r[0]` that a `refresh` strips of its index after `count` became `for_each`.
"""

from tfshim import notes
from tfshim.capabilities import PROVIDER_SOURCES
from tfshim.fixes import EVERY_RELEASE, STATE, Call, Finding, Fix, Result, Run, on
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.state import document, evidence, move, mv_command, stores

ID = "state-mv-source"
_WRONG_SOURCE = r"the target must also be a whole resource|The current state does not contain "


def wrap(call: Call, run: Run) -> Result:
    result = run(call)
    source, destination = map(address.parse, call.invocation.operands)
    if not (result.sole_cause(_WRONG_SOURCE) and source and destination and destination.mode):
        return result
    resource = stores.readable(call).read().state.resource(source)
    keys = {instance.key for instance in resource.instances} if resource else set()
    if source.key in (None, 0) and None in keys and 0 not in keys:
        meant = source.resource
    elif source.key is None and len(keys) == 1:
        meant = source._replace(key=keys.pop())
    else:
        return result
    if meant.key is None and resource and resource.each and not call.binary.has(PROVIDER_SOURCES):
        result = mv_command.perform(call, ID, move.Move(meant, destination), result)
        return result.with_note(ID, f"moved the instance of {meant} that had lost its index")
    notes.note(ID, f"{source} is stored as {meant}; moving that")
    corrected = call.invocation.with_operands(str(meant), call.invocation.operands[1])
    return run(call.with_invocation(corrected))


def _stranded(call: Call, state: "document.State") -> dict[Address, Address]:
    found, known = {}, evidence.KeyEvidence(call)
    for resource in state.resources:
        keys = {instance.key for instance in resource.instances}
        if None not in keys or 0 in keys:
            continue
        repeated = resource.each == "map" and known.repetition(resource.address)
        if repeated or any(isinstance(key, int) for key in keys):
            found[resource.address] = resource.address.twin
    return found


def examine(call: Call, state: "document.State") -> list[Finding]:
    if not (stranded := _stranded(call, state)):
        return []
    problem = f"the first instance of {notes.listed(stranded)} has lost its index"
    return [Finding(problem, edit=lambda state: move.moved(state, _stranded(call, state)))]


FIX = Fix(
    id=ID,
    kind=STATE,
    summary="Lets `state mv` move a sole, unindexed or stranded instance.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("state mv"),
    when=lambda call: len(call.invocation.operands) == 2,
    wrap=wrap,
    mends_errors=True,
    examine=examine,
)
