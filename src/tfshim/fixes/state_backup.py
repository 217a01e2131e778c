"""Remote backends keep no backup of what a command changes, and local ones only the last."""

import os

from tfshim.fixes import EVERY_RELEASE, Fix, Run, destroy_guard, force_copy
from tfshim.invocation import glance
from tfshim.terraform import backend
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def when(call: Call) -> bool:
    match call.invocation.command:
        case "init":
            return force_copy.may_copy(call)
        case "workspace delete" | "env delete":
            return call.invocation.enabled("-force") and bool(call.invocation.operands)
        case "refresh":
            return bool(backend.stamp_at_risk(call))
    return not call.invocation.enabled("-dry-run")


def _waits_after_its_plan(call: Call) -> bool:
    """Whether the plan can be read before anything is applied: the guard or a person is asked."""
    if call.saved_plan:
        return False
    guarded = destroy_guard.FIX.enabled(call.settings) and destroy_guard.when(call)
    return guarded or (os.isatty(0) and not call.invocation.approved)


def recover(call: Call, run: Run) -> Result:
    if call.invocation.command in ("apply", "destroy", "refresh"):
        from tfshim.backups import applies

        return applies.backed_up(call, run, _waits_after_its_plan(call))
    from tfshim.backups import edits

    return edits.backed_up(call, run)


FIX = Fix(
    id="state-backup",
    summary="Keeps a backup before a command edits state or takes objects out of it.",
    report="",
    versions=EVERY_RELEASE,
    commands=(*glance.WRITING, "init", "workspace delete", "env delete"),
    order=40,
    when=when,
    recover=recover,
)
