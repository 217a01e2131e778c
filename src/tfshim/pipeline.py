"""The way of one invocation, from top to bottom."""

import functools
from contextlib import ExitStack

from tfshim import catalogue, handover, notes, prescan, route, scratch
from tfshim.backups import step as backups
from tfshim.errors import Refusal, ShimError, describe
from tfshim.fixes import Fix
from tfshim.guard import step as guard
from tfshim.output import events
from tfshim.output.result import Result
from tfshim.process import interrupts
from tfshim.process.call import Call, Run, run

_STREAMING = (*prescan.APPLYING, "plan", "refresh")


def invoke(program: str, args: list[str], home: str) -> int:
    with ExitStack() as running:
        found = route.find(program, args, home, running)
        _announce(found)
        try:
            return _follow(found)
        except Refusal as refusal:
            invocation = found.call.invocation
            if invocation.enabled("-json") and invocation.command in _STREAMING:
                events.refusal(found.call.binary, refusal)
            raise


def _follow(found: route.Route) -> int:
    found.refuse()
    call = found.call
    to_clear = scratch.in_use() or (call.borrowed and call.borrowed.copies)
    if not (found.guarded or found.backed_up or found.wrappers or found.explains or to_clear):
        interrupts.restore_ignored()
        handover.become(call.binary.path, *call.command_line())

    # The guard is innermost, so that every run is judged, also a fix's second try.
    step: Run = guard.run if found.guarded else run
    for fix in reversed(found.wrappers):
        step = functools.partial(wrapped, fix, step)
    # The backup is outermost, so that it holds the state from before any of them.
    if found.backed_up:
        step = functools.partial(wrapped, catalogue.BACKUP._replace(wrap=backups.wrap), step)
    result = step(call._replace(holds_errors=any(fix.mends_errors for fix in found.wrappers)))

    for fix in found.explainers(failed=result.status not in (0, 2) or bool(result.complaint)):
        if fix.explain and (hint := route.optional(fix, fix.explain, call, result)):
            result = result.with_note(fix.id, hint)
    for descriptor, data in result.pending:
        notes.write(descriptor, data)
    return result.status


def wrapped(fix: Fix, inner: Run, call: Call) -> Result:
    """If the fix fails, Terraform's own result stands. If the step inside fails, all stops."""
    assert fix.wrap
    outcomes: list[Result | Exception] = []

    def watched(call: Call) -> Result:
        try:
            outcomes.append(result := inner(call))
        except Exception as error:
            outcomes.append(error)
            raise
        return result

    try:
        return fix.wrap(call, watched)
    except Exception as error:
        last = outcomes[-1] if outcomes else None
        if isinstance(error, Refusal) or isinstance(last, Exception):
            raise
        return (last or inner(call)).with_note(fix.id, f"could not finish: {describe(error)}")


def _announce(found: route.Route) -> None:
    decision, invocation = found.decision, found.call.invocation
    if (
        decision.problems
        and invocation.command in prescan.APPLYING
        and not invocation.informational
    ):
        raise ShimError("\ntfshim: ".join(decision.problems))  # it may be a misspelt `protect`
    for problem in decision.problems:
        notes.say(f"warning: {problem}")
    if decision.overrides_path and invocation.command in prescan.WRITING:
        notes.say(f"using {decision.binary}, not the one on PATH; chosen by {decision.reason}")
    decision.keep_house(found.call)
    for fix_id, reason in found.rewrites.items():
        notes.note(fix_id, reason)
