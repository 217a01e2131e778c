"""The two-step apply: save a plan, judge it, and apply exactly that plan."""

from tfshim import notes, scratch
from tfshim.guard import display, question, reading, steps
from tfshim.guard.check import ID, check
from tfshim.terraform import diagnostics, plan_text
from tfshim.terraform.call import Call, run
from tfshim.terraform.streams import Result

ATTEMPTS = 10
_CANNOT_SAVE = "Saving a generated plan is currently not supported"


class _Overtaken(Exception):
    """Another writer came between the steps, where one native apply would have held the lock."""


def guarded(call: Call) -> Result:
    call = steps.rereadable(call)
    if call.destroys:
        return _speculatively(call)
    if steps.needs_what_it_rejects(call):
        notes.note(ID, "a saved plan could not be given its key, so a speculative plan is judged")
        return _speculatively(call)
    try:
        return _in_two_steps(call, last=not call.invocation.enabled("-auto-approve"))
    except _Overtaken:
        import tenacity

        for attempt in tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Overtaken),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_random_exponential(multiplier=0.2, max=5),
        ):
            with attempt:
                notes.note(
                    ID, "the state changed after the plan and nothing was applied; planning again"
                )
                result = _in_two_steps(call, last=attempt.retry_state.attempt_number == ATTEMPTS)
        return result


def _in_two_steps(call: Call, last: bool) -> Result:
    asking = not call.invocation.enabled("-auto-approve")
    path = scratch.path("tfplan")
    planning = steps.planning(call, path)
    planned = run(planning._replace(show=display.for_plan(call, asking), hold_errors=True))
    if planned.status == 1 and _CANNOT_SAVE in diagnostics.flat(planned.stderr + planned.stdout):
        notes.note(ID, "this backend cannot save plans, so a speculative plan is judged instead")
        return _speculatively(call)
    if failure := _failure(planned):
        return failure
    check(call, path, reading.printed(call, planned), reviewed=False)
    if asking and planned.status == 2 and not question.approved(call):
        return Result(1)

    applying = steps.applying(call, path)._replace(show=display.for_apply(call), hold_errors=True)
    unchecked = _is_never_stale(call, path)
    if unchecked:  # it must not wait for a rival's lock and then run over that rival's state
        applying = applying.instead(applying.invocation.without("-lock-timeout"))
        if _state_appeared(call):
            return _overtaken(Result(1, withheld=b"Error: Saved plan is stale\n"), last)
    result = run(applying)
    errors = " ".join(error.summary for error in diagnostics.errors(result.stderr))
    waited = (
        unchecked and call.invocation.only("-lock-timeout") and "acquiring the state lock" in errors
    )
    stale = "Saved plan is stale" in errors or "does not match the given state" in errors or waited
    stale = stale or "created against an older state" in diagnostics.flat(result.stderr[:4096])
    return (
        _overtaken(result, last) if stale and result.status and not result.interrupted else result
    )


def _overtaken(result: Result, last: bool) -> Result:
    if last:
        return result
    raise _Overtaken


def _is_never_stale(call: Call, path: str) -> bool:
    """Before 1.3.8 Terraform does not check a plan that was made when there was no state."""
    if call.binary.since("1.3.8") or not call.binary.since("0.12"):
        return False
    from tfshim.terraform import planfile

    return planfile.is_first(path)


def _state_appeared(call: Call) -> bool:
    from tfshim.state import stores

    return any(stores.source(call).read().state.objects())


def _speculatively(call: Call) -> Result:
    """Judge a plan that is not saved, then let the command make its own."""
    planned = run(steps.planning(call, "")._replace(show=display.prompts_only(), hold_errors=True))
    if failure := _failure(planned):
        if call.invocation.enabled("-json"):
            notes.write(notes.STDOUT, planned.stdout)
        return failure
    check(call, "", reading.printed(call, planned), reviewed=call.destroys)
    return run(call)


def _failure(planned: Result) -> Result | None:
    if planned.status not in (0, 2):
        return planned
    if planned.interrupted or plan_text.failed(planned.stdout, planned.stderr):
        notes.write(notes.STDERR, planned.withheld)
        notes.note(ID, "the plan was interrupted or reported an error, so nothing was applied")
        return planned._replace(status=1, withheld=b"")
    notes.write(notes.STDERR, planned.withheld)
    return None
