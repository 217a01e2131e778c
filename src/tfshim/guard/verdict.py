"""Which of a plan's destructions nobody asked for, and a second apply could not take back."""

from collections.abc import Collection

from tfshim.guard import labels, patterns
from tfshim.output.plan_text import PlannedChange
from tfshim.records import NamedTuple

MANY = 10  # this many objects are refused whatever their types, if they are half of the state
MOST = "most"  # the label that they then get
Judged = list[tuple[PlannedChange, str]]


class Request(NamedTuple):
    """What the command line asked to have destroyed."""

    everything: bool = False
    targets: Collection[str] = ()  # of `destroy -target`
    replacing: Collection[str] = ()


class Policy(NamedTuple):
    allow: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    request: Request = Request()
    size: int = 0  # how many objects the state has


class Verdict(NamedTuple):
    protected: Judged  # each with the pattern that protects it
    surprises: Judged  # each with its label
    excused: Judged  # each with its excuse


def judge(changes: list[PlannedChange], policy: Policy) -> Verdict:
    verdict = Verdict([], [], [])
    harmless: list[PlannedChange] = []
    for change in changes:
        if pattern := protection_lost(change, policy.protect):
            verdict.protected.append((change, pattern))
        elif not change.destroys:
            continue
        elif excuse := _excuse(change, label := labels.of_change(change), policy):
            verdict.excused.append((change, excuse))
        elif label == labels.HARMLESS:
            harmless.append(change)
        else:
            verdict.surprises.append((change, label))
    unasked = len(harmless) + len(verdict.surprises)
    if unasked >= MANY and unasked * 2 >= policy.size:
        verdict.surprises.extend((change, MOST) for change in harmless)
    else:
        verdict.excused.extend((change, "the configuration describes it") for change in harmless)
    return verdict


def protection_lost(change: PlannedChange, protect: tuple[str, ...]) -> str:
    """The pattern whose object this change destroys, forgets, or moves out of its reach."""
    if not protect or change.action == "create":
        return ""
    now, before = (
        name and patterns.matching(protect, name, PlannedChange(name, "").type)
        for name in (change.address, change.previous)
    )
    if change.action == "move":
        return "" if now else before
    return now or before


def _excuse(change: PlannedChange, label: str, policy: Policy) -> str:
    request = policy.request
    replacing = change.address in request.replacing or change.reason == "replace_by_request"
    targeted = patterns.is_within(change.address, request.targets)
    if (
        request.everything
        or targeted
        or change.removed
        or (replacing and change.action == "replace")
    ):
        return "asked for"
    if patterns.matching(policy.allow, change.address, change.type):
        return "allowed"
    if (change.tainted or change.deposed) and label not in labels.DATA:
        return "tainted" if change.tainted else "deposed"
    return ""
