"""An apply that nobody reviews destroys whatever its plan says, expected or not."""

import os

from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def _names_a_plan(operands: list[str]) -> bool:
    """Terraform takes an empty operand for none, and removes some flags even after `--`."""
    return len(operands) == 1 and operands[0][:1] not in ("", "-")


def when(call: Call) -> bool:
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

    if not call.saved_plan:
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
