"""An apply that nobody reviews destroys whatever its plan says, expected or not."""

import os
import sys

from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.invocation.parse import SWITCHES, VALUE_FLAGS
from tfshim.terraform import backend
from tfshim.terraform.call import Call
from tfshim.terraform.call import run as run_as_it_is
from tfshim.terraform.streams import Result


def _names_a_plan(operands: list[str]) -> bool:
    """Terraform takes an empty operand for none, and removes some flags even after `--`."""
    return len(operands) == 1 and operands[0][:1] not in ("", "-")


def _with_later_flags(call: Call) -> Call:
    """A flag of a later release may take the next word, which must not pass for a plan file."""
    invocation, old = call.invocation, call.binary.version and not call.binary.since("0.15")
    if call.saved_plan or old or not (invocation.flags and invocation.tail):
        return call
    last, word = invocation.flags[-1], invocation.tail[0]
    if last.value is not None or last.name in SWITCHES or not _names_a_plan([word]):
        return call
    spaced = last._replace(words=(*last.words, word))
    invocation = invocation._replace(flags=(*invocation.flags[:-1], spaced))
    return _with_later_flags(call.instead(invocation.absorbing(word, 1)))


def _plan_operand(call: Call) -> str:
    """The saved plan as it was typed. The file may be missing, or only in a wrapper's container."""
    operands = call.invocation.operands
    if call.saved_plan or (call.binary.since("0.15") and _names_a_plan(operands)):
        return operands[0]
    return ""


def _reviewed(call: Call) -> bool:
    """Whether somebody has asked for this plan, or will see it. Only `protect` counts then."""
    if _plan_operand(call):
        return not call.settings.guard_saved_plans
    never_asks = call.binary.version and not call.binary.since("0.11")
    return call.destroys or (os.isatty(0) and not (call.invocation.approved or never_asks))


def _is_rejected(call: Call) -> bool:
    """Whether Terraform stops at this command line by itself."""
    invocation = call.invocation
    if any(given.value is None and given.name in VALUE_FLAGS for given in invocation.flags):
        return True
    if _plan_operand(call):
        return not call.saved_plan
    return invocation.enabled("-json") and not invocation.approved


def when(call: Call) -> bool:
    call = _with_later_flags(call)
    if call.binary.visible and _is_rejected(call):
        return False
    if call.invocation.enabled("-refresh-only") and not _plan_operand(call):
        return False
    return bool(call.settings.protect) or not _reviewed(call)


def _has_a_question(call: Call) -> bool:
    """Whether Terraform will ask before it applies, and the shim can be the one to answer."""
    if sys.platform == "win32" or call.invocation.enabled("-json"):
        return False
    recorded = backend.recorded(call)
    remote_runs = recorded and recorded.type in ("remote", "cloud")
    return call.binary.visible and call.binary.since("0.11") and not remote_runs


def run(call: Call) -> Result:
    reviewed = _reviewed(call := _with_later_flags(call))
    if path := _plan_operand(call):
        from tfshim.guard import reading
        from tfshim.guard.check import check

        check(call, lambda: reading.saved(call, path), reviewed)
        return run_as_it_is(call)
    if not _has_a_question(call):
        from tfshim.guard.own_plan import judged_first

        return judged_first(call, reviewed)
    from tfshim.guard.question import answered

    if not call.binary.publishes:
        return answered(call, reviewed)
    from tfshim.terraform.step_outputs import in_place_of_the_wrapper

    return in_place_of_the_wrapper(call, lambda direct: answered(direct, reviewed))


FIX = Fix(
    id="destroy-guard",
    summary="Refuses an unattended apply that would delete or replace something unasked.",
    report="",
    versions=EVERY_RELEASE,
    commands=("apply", "destroy"),
    wanted=lambda settings: settings.guard != "off",
    when=when,
    run=run,
)
