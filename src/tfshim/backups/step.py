"""Which of the user's commands get a backup."""

import os
import sys

from tfshim import notes, prescan
from tfshim.backups import ID, applying, edits
from tfshim.capabilities import MIGRATE_STATE_FLAG
from tfshim.configuration import backend
from tfshim.guard import step as guard
from tfshim.output.result import Result
from tfshim.process.call import Call, Run
from tfshim.state import migration


def applies(call: Call) -> bool:
    if not (call.binary.version and call.settings.enables(ID)):
        return False
    match call.invocation.command:
        case "init":
            return may_copy(call)
        case "workspace delete" | "env delete":
            return call.invocation.enabled("-force") and bool(call.invocation.operands)
        case "refresh":
            return bool(backend.stamp_at_risk(call))
    return not call.invocation.enabled("-dry-run")


def wrap(call: Call, run: Run) -> Result:
    if call.invocation.command in (*prescan.APPLYING, "refresh"):
        return applying.backed_up(call, run, waits_after_its_plan(call))
    return edits.backed_up(call.with_stdin_kept(), run)


def waits_after_its_plan(call: Call) -> bool:
    """Whether the plan can be read before anything is applied: the guard or a person is asked."""
    asks_a_person = notes.stdin_is_a_terminal() and not call.invocation.approved
    return not call.saved_plan and (asks_a_person or guard.judges_a_plan(call))


def may_copy(call: Call) -> bool:
    """Whether this `init` can get as far as copying a state to another place."""
    sources = (backend.record_path(call), call.path(backend.STATE), call.path(backend.WORKSPACES))
    if not (call.invocation.enabled("-backend", True) and any(map(os.path.exists, sources))):
        return False
    return (call.invocation.enabled("-force-copy") or _may_ask(call)) and migration.may_move(call)


def _may_ask(call: Call) -> bool:
    invocation = call.invocation
    if not invocation.enabled("-input", True) or call.getenv("TF_INPUT") in ("0", "false"):
        return False
    if sys.platform != "win32" and os.path.samestat(os.fstat(0), os.stat(os.devnull)):
        return False
    if invocation.enabled("-migrate-state") or invocation.enabled("-reconfigure"):
        return True
    recorded = os.path.exists(backend.record_path(call))
    return not (recorded and call.binary.has(MIGRATE_STATE_FLAG))
