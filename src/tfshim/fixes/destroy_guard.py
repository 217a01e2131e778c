"""An apply that nobody reviews destroys whatever its plan says, expected or not."""

import os

from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.invocation.parse import SWITCHES
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def _names_a_plan(operands: list[str]) -> bool:
    """Terraform takes an empty operand for none, and removes some flags even after `--`."""
    return len(operands) == 1 and operands[0][:1] not in ("", "-")


def _with_later_flags(call: Call) -> Call:
    """A flag of a later release may take the next word, which must not pass for a plan file."""
    invocation = call.invocation
    if call.saved_plan or not (call.binary.since("0.15") and invocation.flags and invocation.tail):
        return call
    last, word = invocation.flags[-1], invocation.tail[0]
    if last.value is not None or last.name in SWITCHES or not _names_a_plan([word]):
        return call
    spaced = last._replace(words=(*last.words, word))
    invocation = invocation._replace(flags=(*invocation.flags[:-1], spaced))
    return _with_later_flags(call.instead(invocation.absorbing(word, 1)))


def when(call: Call) -> bool:
    call = _with_later_flags(call)
    invocation, settings = call.invocation, call.settings
    if call.saved_plan:
        return settings.guard_saved_plans or bool(settings.protect)
    approved = invocation.enabled("-auto-approve") or invocation.enabled("-force")
    if (not approved and os.isatty(0)) or invocation.enabled("-refresh-only"):
        return False
    if call.binary.since("0.15") and _names_a_plan(invocation.operands):
        return False  # a plan file that is missing: Terraform rejects this itself
    if not approved and invocation.enabled("-json"):
        return False  # and this
    return bool(settings.protect) or not call.destroys


def run(call: Call) -> Result:
    from tfshim.guard.apply import guarded
    from tfshim.guard.check import check
    from tfshim.terraform.call import run

    if not (call := _with_later_flags(call)).saved_plan:
        return guarded(call)
    check(call, call.saved_plan, None, reviewed=not call.settings.guard_saved_plans)
    return run(call)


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
