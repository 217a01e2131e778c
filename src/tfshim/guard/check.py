"""Judge a plan, and refuse it, warn of it or let it go."""

from tfshim import notes
from tfshim.errors import Refusal, ShimError
from tfshim.guard import approval, reading, report
from tfshim.guard.verdict import Policy, judge
from tfshim.invocation import address
from tfshim.terraform.call import Call
from tfshim.terraform.plan_text import Change, Printed

ID = "destroy-guard"


def check(call: Call, path: str, text: Printed | None, reviewed: bool) -> None:
    settings = call.settings
    try:
        changes = reading.changes(call, path, text)
    except reading.Unreadable as error:
        if settings.guard == "warn" and not settings.protect:
            notes.note(ID, f'{error}; going on, as guard is "warn"')
            return
        raise Refusal(
            ID, f"{error}, so nothing was changed. Review it, and apply it with TFSHIM_GUARD=off."
        ) from None
    requested = {str(address.parse(given)) for given in call.invocation.values("-replace")}
    policy = Policy(settings.allow, settings.protect, requested, reviewed)
    verdict = judge(changes, policy)
    if not (verdict.protected or verdict.surprises):
        return
    try:
        identity, tainted = _state(call)
    except ShimError:  # a token may be allowed to apply, and not to read the state
        if settings.guard != "warn":
            raise
        identity, tainted = "", set()
    changes = [c._replace(tainted=True) if c.address in tainted else c for c in changes]
    verdict = judge(changes, policy)
    if verdict.protected:
        raise Refusal(ID, report.protected(verdict.protected))
    if not verdict.surprises:
        return
    said = report.surprises(verdict.surprises, changes)
    if settings.guard == "warn":
        notes.note(ID, f'{said}Going on, as guard is "warn".')
    else:
        facts = [identity, *map(_fact, filter(lambda c: c.action != "create", changes))]
        approval.demand(call, ID, said, facts, report.allow_lines(verdict.surprises))


def _fact(change: Change) -> str:
    return f"{change.action} {change.address} {change.deposed}"


def _state(call: Call) -> tuple[str, set[str]]:
    """What tells this state from every other, and which of its objects are tainted."""
    from tfshim.state import compare, document, stores

    state = stores.readable(call).read().state
    stored = dict(pair for pair in state.objects() if not pair[1].deposed)
    tainted = [
        p for p, i in stored.items() if document.field(i.fields, "status", str, "") == "tainted"
    ]
    names = {
        str(p) for place in tainted for p in (place, place.twin) if p == place or p not in stored
    }
    return compare.identity(state), names
