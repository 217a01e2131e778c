"""Which of a plan's destructions nobody asked for."""

from collections.abc import Collection
from typing import NamedTuple

from tfshim.guard import patterns
from tfshim.output.plan_text import PlannedChange


class Policy(NamedTuple):
    allow: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    requested: Collection[str] = ()  # the addresses given to -replace
    reviewed: bool = False  # an explicit destroy, or a saved plan: only `protect` counts


class Verdict(NamedTuple):
    protected: list[tuple[PlannedChange, str]]  # each with the pattern that protects it
    surprises: list[PlannedChange]
    excused: list[tuple[PlannedChange, str]]  # each with its excuse


def judge(changes: list[PlannedChange], policy: Policy) -> Verdict:
    verdict = Verdict([], [], [])
    for change in changes:
        if not change.destroys:
            continue
        names = filter(None, (change.address, change.previous))
        guards = (patterns.matching(policy.protect, name, change.type) for name in names)
        if pattern := next(filter(None, guards), ""):
            verdict.protected.append((change, pattern))
        elif excuse := _excuse(change, policy):
            verdict.excused.append((change, excuse))
        else:
            verdict.surprises.append(change)
    return verdict


def _excuse(change: PlannedChange, policy: Policy) -> str:
    asked = change.address in policy.requested or change.reason == "replace_by_request"
    if policy.reviewed or (asked and change.action == "replace"):
        return "asked for"
    if change.tainted or change.deposed:
        return "tainted" if change.tainted else "deposed"
    if patterns.matching(policy.allow, change.address, change.type):
        return "allowed"
    return "routine" if patterns.is_routine(change.type) else ""
