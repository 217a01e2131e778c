"""`state mv` refuses a source that names exactly one object, but not in the way it is stored.

That is a whole resource with one instance, `r[0]` for a 0.11 `count = 1` resource, which has no
index, and the `r[0]` that a `refresh` strips of its index after `count` became `for_each`.
"""

import re
from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Finding, Fix, Run
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State

ID = "state-mv-source"
_WRONG_SOURCE = r"the target must also be a whole resource|The current state does not contain "


def recover(call: Call, run: Run) -> Result:
    result = run(call._replace(hold_errors=True))
    source, destination = map(address.parse, call.invocation.operands)
    errors = diagnostics.errors(result.stderr) if result.status else []
    known = errors and all(re.search(_WRONG_SOURCE, error.detail) for error in errors)
    if not (known and source and destination and destination.mode) or result.interrupted:
        return result
    from tfshim.state import move, mv_command, stores

    resource = stores.readable(call).read().state.resource(source)
    keys = {instance.key for instance in resource.instances} if resource else set()
    if source.key in (None, 0) and None in keys and 0 not in keys:
        meant = source.resource
    elif source.key is None and len(keys) == 1:
        meant = source._replace(key=keys.pop())
    else:
        return result
    if meant.key is None and resource and resource.each and not call.binary.since("0.13"):
        result = mv_command.perform(call, ID, move.Move(meant, destination), result)
        notes.note(ID, f"moved the instance of {meant} that a refresh left without its index")
        return result
    notes.note(ID, f"{source} is stored as {meant}; moving that")
    return run(call.instead(call.invocation.with_operands(str(meant), call.invocation.operands[1])))


def _stranded(call: Call, state: "State") -> dict[Address, Address]:
    from tfshim.state.evidence import KeyEvidence

    found = {}
    for resource in state.resources:
        keys = {instance.key for instance in resource.instances}
        if None not in keys or 0 in keys:
            continue
        repeated = resource.each == "map" and KeyEvidence(call).repetition(resource.address)
        if repeated or any(isinstance(key, int) for key in keys):
            found[resource.address] = resource.address.twin
    return found


def examine(call: Call, state: "State") -> list[Finding]:
    from tfshim.state import move

    if not (stranded := _stranded(call, state)):
        return []
    return [
        Finding(
            f"the first instance of {notes.listed(stranded)} has lost its index",
            edit=lambda state: move.moved(state, _stranded(call, state)),
        )
    ]


FIX = Fix(
    id=ID,
    summary="Lets `state mv` move a sole, unindexed or stranded instance.",
    report="",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=("state mv",),
    order=55,
    when=lambda call: len(call.invocation.operands) == 2,
    recover=recover,
    examine=examine,
)
