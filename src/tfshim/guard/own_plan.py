"""With no question to rely on: judge a plan of the shim's own, then run the user's command."""

import os
import re
import sys

from tfshim import notes
from tfshim.capabilities import NO_DIRECTORY_OPERAND, SHOWS_PLAN_UNASKED
from tfshim.guard import reading
from tfshim.guard.gate import Gate
from tfshim.invocation.parse import APPROVING_FLAGS, flag
from tfshim.output import diagnostics
from tfshim.output.plan_text import PlanText
from tfshim.output.result import Result
from tfshim.output.streams import Filter, hide
from tfshim.process import held_input
from tfshim.process.call import Call, Run, run

_APPLY_ONLY = (*APPROVING_FLAGS, "-state-out", "-backup", "-suppress-forget-errors", "-json-into")
_UNSET = r"No value for required variable|Required variable not set|Unassigned variable"
_UNSET += r"|required field is not set|argument \S+ is required, but was not set"


def judged_first(call: Call, gate: Gate) -> Result:
    runner: Run = run
    planning = _planning(call := call.repeatable())
    as_text = planning.invocation.without("-json", "-input")
    silent = planning.with_invocation(as_text, flag("-input", "false"))
    # A wrapper may read all the input, which is meant for the user's own command.
    planned, text = _plan(silent._replace(stdin="" if os.isatty(0) else os.devnull), run, hide)
    if _needs_input(call, planned):
        runner, show = _prompting()
        planned, text = _plan(planning, runner, show)
    if planned.interrupted or _failed(planned, text):
        return _failure(planning, planned, text)
    gate.check(call, lambda: reading.printed(call, text))
    return runner(call)


def _planning(call: Call) -> Call:
    invocation = call.invocation.without(*_APPLY_ONLY)._replace(command="plan")
    if invocation.operands == [""] and call.binary.has(NO_DIRECTORY_OPERAND):
        invocation = invocation.with_operands()  # only `apply` overlooks an empty one
    destroy = [flag("-destroy")] if call.invocation.command == "destroy" else []
    # The wrappers that set a step's outputs must not publish this plan.
    own = call.with_variable("GITHUB_OUTPUT", os.devnull)._replace(binary=call.binary.direct())
    return own.with_invocation(invocation, *destroy)


def _plan(call: Call, runner: Run, show: Filter) -> tuple[Result, PlanText]:
    text = PlanText(call.binary)
    return runner(call.watched(text.feed)._replace(show=show, holds_errors=True)), text


def _failed(planned: Result, text: PlanText) -> bool:
    """A wrapper may lose the exit status, and may also send errors to stdout."""
    merged = not text.complete and diagnostics.errors(planned.stdout)
    return bool(planned.status or planned.errors or merged)


def _failure(planning: Call, planned: Result, text: PlanText) -> Result:
    """Report it as the command would have: under -json, in events."""
    if planning.invocation.enabled("-json") and not planned.interrupted:
        if (again := run(planning)).errors:
            return again._replace(status=1)
    elif planning.binary.has(SHOWS_PLAN_UNASKED) or not text.complete:
        show = planning.show
        notes.write(notes.STDOUT, show(planned.stdout) + show(b"") if show else planned.stdout)
    return planned._replace(status=planned.status or 1)


def _needs_input(call: Call, planned: Result) -> bool:
    asks = call.invocation.enabled("-input", True) and not call.invocation.enabled("-json")
    said = planned.complaint or diagnostics.flat(planned.stdout[:4096])
    return asks and bool(re.search(_UNSET, said))


def _prompting() -> tuple[Run, Filter]:
    """How to run both commands so that each gets its values, and what to show of the plan."""
    planning = False

    def prompts(data: bytes) -> bytes:
        nonlocal planning
        found = re.search(rb"(?m)^.*(Refreshing|Reading\.|execution plan|No changes|-{72})", data)
        shown = b"" if planning else data[: found.start()] if found else data
        planning = planning or bool(found)
        return shown

    if sys.platform == "win32" or os.isatty(0):
        return run, prompts

    def replaying(call: Call) -> Result:
        with held_input.HeldInput() as stdin:
            return run(call, held_input.Dialogue(stdin, stdin.replay(lines)))

    lines: list[bytes] = []
    return replaying, hide if held_input.user_has_input() else prompts
