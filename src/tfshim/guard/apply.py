"""The two-step apply: save a plan, judge it, and apply exactly that plan."""

from tfshim import notes, scratch
from tfshim.guard import display, question, reading, steps
from tfshim.guard.check import ID, check
from tfshim.terraform import diagnostics, plan_text, planfile
from tfshim.terraform.call import Call, run
from tfshim.terraform.streams import Result

ATTEMPTS = 10
_STALE: tuple[str, ...] = (
    "Saved plan is stale",
    "does not match the given state",
    "created against an older state",
)
_CANNOT_SAVE = "Saving a generated plan is currently not supported"


class _Overtaken(Exception):
    """Another writer came between the steps, where one native apply would have held the lock."""


def guarded(call: Call) -> Result:
    call = call.repeatable()
    if call.destroys:
        return _speculatively(call)
    if needed := steps.rejected_with_a_saved_plan(call):
        notes.note(ID, f"a saved plan could not be given {needed}, so a speculative plan is judged")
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
    if planfile.is_remote(path):
        if planned.status == 0:  # a run with no changes ends at its plan
            return Result(0, planned.stdout)
        # With this flag OpenTofu, like early Terraform, never confirms a saved run.
        call = call.instead(call.invocation.without("-auto-approve"))
    return _apply(steps.applying(call, path), path, last)


def _apply(call: Call, path: str, last: bool) -> Result:
    overtaking = _STALE
    if _is_never_stale(call, path):
        if _state_appeared(call):
            return _overtaken(Result(1, withheld=b"Error: Saved plan is stale\n"), last)
        if call.invocation.only("-lock-timeout"):  # it would wait for a rival, then run over it
            call = call.instead(call.invocation.without("-lock-timeout"))
            overtaking += ("acquiring the state lock",)
    shown = display.for_apply(call, hidden_errors=() if last else overtaking)
    result = run(call._replace(show=shown, hold_errors=True))
    if not result.status or result.interrupted:
        return result
    said = " ".join(plan_text.errors(result))
    if not call.binary.since("0.12"):  # its errors have no heading
        said = diagnostics.flat(result.stderr[:4096])
    return _overtaken(result, last) if any(map(said.__contains__, overtaking)) else result


def _overtaken(result: Result, last: bool) -> Result:
    if last:
        return result
    raise _Overtaken


def _is_never_stale(call: Call, path: str) -> bool:
    """Before 1.3.8 Terraform does not check a plan that was made when there was no state."""
    return call.binary.since("0.12") and not call.binary.since("1.3.8") and planfile.is_first(path)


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
    if planned.interrupted or plan_text.errors(planned):
        notes.write(notes.STDERR, planned.withheld)
        notes.note(ID, "the plan was interrupted or reported an error, so nothing was applied")
        return planned._replace(status=1, withheld=b"")
    notes.write(notes.STDERR, planned.withheld)
    return None
