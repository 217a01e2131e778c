"""Judge a plan, and refuse it, warn of it or let it go."""

from collections.abc import Callable

from tfshim import notes
from tfshim.errors import Refusal, ShimError
from tfshim.guard import ID, approval, report
from tfshim.guard.reading import Reading, Unreadable
from tfshim.guard.verdict import Policy, judge
from tfshim.invocation import address
from tfshim.process.call import Call
from tfshim.state import compare, document, stores

_WAYS_OUT = "Review the plan, and apply it with TFSHIM_GUARD=off."
_WRAPPER = " Or set TFSHIM_TERRAFORM (TFSHIM_TOFU) to the binary behind the wrapper {}."


def check(call: Call, read: Callable[[], Reading], reviewed: bool, locked: bool = False) -> None:
    """`locked` says that the command's own Terraform holds the state's lock."""
    settings = call.settings
    try:
        changes, ids = read()
    except Unreadable as error:
        if settings.guard == "warn" and not settings.protect:
            notes.note(ID, f'{error}; going on, as guard is "warn"')
            return
        around = "" if call.binary.visible else _WRAPPER.format(call.binary.path)
        raise Refusal(ID, f"{error}, so nothing was changed. {_WAYS_OUT}{around}") from None
    requested = {str(address.parse(given)) for given in call.invocation.values("-replace")}
    policy = Policy(settings.allow, settings.protect, requested, reviewed)
    verdict = judge(changes, policy)
    if not (verdict.protected or verdict.surprises):
        return
    try:
        identity, tainted = _state(call, locked)
    except ShimError:  # a token may be allowed to apply and not to read, or a wrapper in the way
        identity, tainted = f"ids {ids}" if ids else "", set()
    changes = [c._replace(tainted=True) if c.address in tainted else c for c in changes]
    verdict = judge(changes, policy)
    if verdict.protected:
        raise Refusal(ID, report.protected(verdict.protected))
    if not verdict.surprises:
        return
    said, advice = (
        report.surprises(verdict.surprises, changes),
        report.allow_lines(verdict.surprises),
    )
    if settings.guard == "warn":
        notes.note(ID, f'{said}Going on, as guard is "warn".')
    elif not identity:
        no_code = "Nothing was changed. There is no code for it, as the state cannot be read."
        raise Refusal(ID, f"{said}\n{no_code}\n{advice}")
    else:
        facts = [f"{c.action} {c.address} {c.deposed}" for c in changes if c.destroys]
        approval.demand(call, ID, said, [identity, *facts], advice)


def _state(call: Call, locked: bool) -> tuple[str, set[str]]:
    """What tells this state from every other, and which of its objects are tainted."""
    state = stores.readable(stores.past_own_lock(call) if locked else call).read().state
    if not state.fields:
        raise ShimError("the plan destroys objects of a state that tfshim does not see.")
    stored = dict(pair for pair in state.objects() if not pair[1].deposed)
    tainted = [
        p for p, i in stored.items() if document.field(i.fields, "status", str, "") == "tainted"
    ]
    names = {
        str(p) for place in tainted for p in (place, place.twin) if p == place or p not in stored
    }
    return compare.identity(state), names
