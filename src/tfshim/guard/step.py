"""Whether the guard has to see a command, and which way it takes to its verdict."""

import functools
import os
import sys

from tfshim import notes, prescan
from tfshim.capabilities import ASKS_BEFORE_APPLY, NO_DIRECTORY_OPERAND
from tfshim.configuration import backend
from tfshim.guard import ID, gate, own_plan, question, reading, state_edits
from tfshim.invocation.parse import SWITCHES, VALUE_FLAGS
from tfshim.output.result import Result
from tfshim.output.streams import WholeLines
from tfshim.process import step_outputs
from tfshim.process.call import Call, run as run_as_it_is

_IN_CI = ("CI", "TF_IN_AUTOMATION", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION")


def _names_a_plan(operands: list[str]) -> bool:
    """Terraform takes an empty operand for none, and removes some flags even after `--`."""
    return len(operands) == 1 and operands[0][:1] not in ("", "-")


def _with_later_flags(call: Call) -> Call:
    """A flag of a later release may take the next word, which must not pass for a plan file."""
    invocation, old = call.invocation, call.binary.lacks(NO_DIRECTORY_OPERAND)
    if call.saved_plan or old or not (invocation.flags and invocation.tail):
        return call
    last, word = invocation.flags[-1], invocation.tail[0]
    if last.value is not None or last.name in SWITCHES or not _names_a_plan([word]):
        return call
    spaced = last._replace(words=(*last.words, word))
    invocation = invocation._replace(flags=(*invocation.flags[:-1], spaced))
    return _with_later_flags(call.with_invocation(invocation.extend_last_flag(word, 1)))


def _plan_operand(call: Call) -> str:
    """The saved plan as it was typed. The file may be missing, or only in a wrapper's container."""
    operands = call.invocation.operands
    if call.saved_plan or (call.binary.has(NO_DIRECTORY_OPERAND) and _names_a_plan(operands)):
        return operands[0]
    return ""


def _reviewed(call: Call) -> bool:
    """Whether somebody has asked for this plan, or will see it. Only `protect` counts then."""
    if not call.settings.guards(ID):
        return True
    at_a_terminal = notes.stdin_is_a_terminal() and not call.invocation.approved
    if _plan_operand(call):
        # Nothing is asked here, and some CI systems give a job a terminal that nobody watches.
        watched = at_a_terminal and all(os.environ.get(n, "") in ("", "0", "false") for n in _IN_CI)
        return watched or not call.settings.guard_saved_plans
    targeted = call.invocation.only("-target", "-target-file")
    return (call.destroys and not targeted) or (
        at_a_terminal and not call.binary.lacks(ASKS_BEFORE_APPLY)
    )


def _is_rejected(call: Call) -> bool:
    """Whether Terraform stops at this command line by itself."""
    invocation = call.invocation
    if any(given.value is None and given.name in VALUE_FLAGS for given in invocation.flags):
        return True
    if _plan_operand(call):
        return not call.saved_plan
    return invocation.enabled("-json") and not invocation.approved


def _only_edits_state(call: Call) -> bool:
    refreshes = call.invocation.enabled("-refresh-only") and not _plan_operand(call)
    return refreshes or call.invocation.command not in prescan.APPLYING


def applies(call: Call) -> bool:
    if _only_edits_state(call):
        return bool(call.settings.protect) and not call.invocation.enabled("-dry-run")
    return judges_a_plan(call)


def judges_a_plan(call: Call) -> bool:
    call = _with_later_flags(call)
    if _only_edits_state(call) or (call.binary.visible and _is_rejected(call)):
        return False
    return bool(call.settings.protect) or not _reviewed(call)


def _has_a_question(call: Call) -> bool:
    """Whether Terraform will ask before it applies, and the shim can be the one to answer."""
    if sys.platform == "win32" or call.invocation.enabled("-json"):
        return False
    remote_runs = backend.runs_remotely(call)
    return call.binary.visible and call.binary.has(ASKS_BEFORE_APPLY) and not remote_runs


def run(call: Call) -> Result:
    if _only_edits_state(call):
        state_edits.check(call)
        return run_as_it_is(call)
    entrance = gate.Gate(_reviewed(call := _with_later_flags(call)))
    result = _through(entrance, call.watched(WholeLines(entrance.read_log)))
    if not result.status:
        entrance.spend()
    return result


def _through(entrance: "gate.Gate", call: Call) -> Result:
    if path := _plan_operand(call):
        entrance.check(call, lambda: reading.saved(call, path))
        return run_as_it_is(call)
    if not _has_a_question(call):
        return own_plan.judged_first(call, entrance)
    answering = functools.partial(question.answered, gate=entrance)
    if call.binary.publishes:
        return step_outputs.in_place_of_the_wrapper(call, answering)
    return answering(call)
