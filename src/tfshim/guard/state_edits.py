"""`protect` for what takes an object out of a pattern's reach without an apply."""

from collections.abc import Iterable

from tfshim.configuration import config
from tfshim.errors import Refusal, ShimError
from tfshim.guard import ID, patterns, report
from tfshim.guard.assessment import Assessment
from tfshim.guard.verdict import Policy, judge
from tfshim.invocation import address
from tfshim.output.plan_text import PlannedChange
from tfshim.process.call import Call
from tfshim.state import compare, stores


def check(call: Call) -> None:
    """For `state rm`, `state mv`, and a refresh, which carries out `moved` blocks."""
    if not (edits := [(_normal(old), _normal(new)) for old, new in _edits(call)]):
        return
    try:
        state = stores.readable(call).read().state
    except ShimError as error:
        raise Refusal(ID, f"cannot tell whether this touches a protected object: {error}") from None
    names = dict.fromkeys(name for name, _ in compare.instances(state))
    changes = (_change(name, *edit) for name in names for edit in edits)
    keep_protected(call, filter(None, changes))


def keep_protected(call: Call, changes: Iterable[PlannedChange]) -> None:
    verdict = judge(list(changes), Policy(protect=call.settings.protect))
    if verdict.protected:
        raise Refusal(ID, report.refusal(Assessment([], verdict)))


def _edits(call: Call) -> list[tuple[str, str]]:
    """Each source, and its destination in this state if it has one."""
    invocation = call.invocation
    if invocation.command == "state rm":
        return [(operand, "") for operand in invocation.operands]
    if invocation.command != "state mv":
        ends = (
            (b.attributes.get("from"), b.attributes.get("to"))
            for b in config.root(call, "moved").all("moved")
        )
        return [
            (old.text or old.source, new.text or new.source) for old, new in ends if old and new
        ]
    if len(invocation.operands) != 2:
        return []
    elsewhere = invocation.value("-state-out") and (
        stores.destination(call).location != stores.source(call).location
    )
    return [(invocation.operands[0], "" if elsewhere else invocation.operands[1])]


def _normal(text: str) -> str:
    return str(address.parse(text) or compare.modern(text))


def _change(name: str, source: str, destination: str) -> PlannedChange | None:
    if (rest := patterns.remainder(name, source)) is None:
        return None
    if not destination:
        return PlannedChange(name, "forget")
    old, new = address.parse(source), address.parse(destination)
    if old and old.mode and new and not new.mode:  # a resource that goes into a module
        destination += f".{old._replace(module=())}"
    keyed = destination.endswith("]") and rest.startswith("[")
    return PlannedChange(destination + ("" if keyed else rest), "move", previous=name)
