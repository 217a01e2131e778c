"""The way of one invocation: locate, parse, rewrite, refuse, repair, run, recover, explain."""

import functools
import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeVar

from tfshim import cache, notes, scratch
from tfshim.decision import Decision, decide
from tfshim.errors import Interrupted, Refusal, ShimError, describe
from tfshim.fixes import Fix, Run
from tfshim.invocation import glance
from tfshim.invocation.parse import Invocation, parse
from tfshim.terraform import handover, interrupts
from tfshim.terraform.call import Call, run
from tfshim.terraform.streams import Result

MAX_NESTED_WRAPPERS = 16
T = TypeVar("T")


class Prepared(NamedTuple):
    decision: Decision
    call: Call
    fixes: list[Fix]
    rewrites: dict[str, str]  # fix id -> what it did


def _invoke(program: str, args: list[str], home: str) -> int:
    _pass_on_if_looping(program, args)
    if os.environ.get("COMP_LINE"):  # the shell asks for completions, and wants nothing else
        found = decide(program, args, home).binary
        handover.become(found.path, args, found.environment(handover.environment(), args))
    decision, call, fixes, rewrites = prepare(program, args, home, may_download=True)
    _report(decision, call.invocation)
    keep_house(decision, call)
    for fix_id, reason in rewrites.items():
        notes.note(fix_id, reason)

    for fix in fixes:
        if fix.refuse:
            fix.refuse(call)

    runner = taker(fixes)
    for fix in fixes:
        if fix.repair and not runner:
            fix.repair(call)

    if not (runner or scratch.in_use() or any(fix.recover or fix.explain for fix in fixes)):
        interrupts.release()
        handover.become(call.binary.path, *call.command_line())
    step = runner.run if runner and runner.run else run
    for fix in reversed(fixes):
        if fix.recover:
            step = functools.partial(_recover, fix, step)
    result = step(call)
    notes.write(notes.STDERR, result.withheld)

    for fix in fixes:
        if fix.explain and (hint := _optional(fix, fix.explain, call, result)):
            notes.note(fix.id, hint)
    return result.status


def prepare(program: str, args: list[str], home: str = "", may_download: bool = False) -> Prepared:
    """Locate, parse and rewrite: the stages that change nothing."""
    decision = decide(program, args, home, may_download)
    try:
        call = decision.call(parse(args, os.environ))
    except ValueError:  # TF_CLI_ARGS does not parse: Terraform says so, and does nothing
        return Prepared(decision, decision.call(Invocation(tail=tuple(args))), [], {})
    rewrites: dict[str, str] = {}
    tried = set()
    while True:  # a rewrite can reveal another command, flag or directory
        fixes = decision.fixes_for(call.invocation)
        fix = next((fix for fix in fixes if fix.rewrite and fix.id not in tried), None)
        if not (fix and fix.rewrite):
            return Prepared(decision, call, [f for f in fixes if _concerns(f, call)], rewrites)
        tried.add(fix.id)
        if rewrite := _optional(fix, fix.rewrite, call):
            before, (call, rewrites[fix.id]) = call.invocation, rewrite
            if call.invocation.chdir != before.chdir:
                decision = decide(program, call.invocation.argv, home, may_download)
                call = call._replace(binary=decision.binary, settings=decision.settings)


def keep_house(decision: Decision, call: Call) -> None:
    if cache.sweep_due(call.settings.cache_directory(), decision.history):
        from tfshim import housekeeping

        housekeeping.run(call)


def _concerns(fix: Fix, call: Call) -> object:
    guards = fix.refuse or fix.run  # if one of these cannot tell, nothing may run
    return fix.when(call) if guards else _optional(fix, fix.when, call)


def taker(fixes: list[Fix]) -> Fix | None:
    return next((fix for fix in fixes if fix.run), None)


def _optional(fix: Fix, stage: Callable[..., T], *args: object) -> T | None:
    """A convenience that fails costs nothing but a line."""
    try:
        return stage(*args)
    except Refusal:
        raise
    except Exception as error:
        notes.note(fix.id, f"skipped: {describe(error)}")
        return None


def _recover(fix: Fix, inner: Run, call: Call) -> Result:
    """If the fix fails, Terraform's own result stands. If the step inside fails, all stops."""
    assert fix.recover
    outcomes: list[Result | Exception] = []

    def watched(call: Call) -> Result:
        try:
            outcomes.append(result := inner(call))
        except Exception as error:
            outcomes.append(error)
            raise
        return result

    try:
        return fix.recover(call, watched)
    except Exception as error:
        last = outcomes[-1] if outcomes else None
        if isinstance(error, Refusal) or isinstance(last, Exception):
            raise
        notes.write(notes.STDERR, last.withheld if last else b"")
        notes.note(fix.id, f"could not finish: {describe(error)}")
        return last._replace(withheld=b"") if last else inner(call)


def _report(decision: Decision, invocation: Invocation) -> None:
    applies = invocation.command in ("apply", "destroy") and not invocation.informational
    if decision.problems and applies:
        raise ShimError("\ntfshim: ".join(decision.problems))  # it may be a misspelt `protect`
    for problem in decision.problems:
        notes.say(f"warning: {problem}")
    if decision.surprising and invocation.command in glance.WRITING:
        notes.say(f"using {decision.binary}, not the one on PATH; chosen by {decision.reason}")


def _pass_on_if_looping(program: str, args: list[str]) -> None:
    """A wrapper handed our own command back. It has been through the stages, so only pass it on."""
    if os.environ.get(handover.TRAIL, "").count("\n") > MAX_NESTED_WRAPPERS:
        raise ShimError(
            "a wrapper on PATH keeps calling tfshim back. "
            "Set TFSHIM_TERRAFORM or TFSHIM_TOFU to the real binary."
        )
    if visited := handover.visited(args):
        from tfshim.cache import Inputs
        from tfshim.releases import resolve, search

        for path in search.real_programs(program, Inputs()):
            if path not in visited:
                handover.become(path, args, handover.with_trail(handover.environment(), path, args))
        raise resolve.missing(search.name_of(program))


def finishing(work: Callable[[], int]) -> int:
    """Run `work` with interrupts caught and errors reported, and leave no private file behind."""
    interrupts.catch()
    gc.disable()  # the process is short, and collecting makes large states and plans superlinear
    for descriptor in range(3):  # or the next file to be opened would get what is printed
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    try:
        try:
            return work()
        finally:
            interrupts.only_record()
    except Interrupted as interrupt:
        notes.say("interrupted")
        return interrupt.status
    except Exception as error:
        notes.say(describe(error))
        return getattr(error, "status", 1)
    finally:
        scratch.remove()


def main(program: str, args: list[str], home: str = "") -> NoReturn:
    status = finishing(lambda: _invoke(program, args, home))
    if status < 0 and sys.platform != "win32":  # die as Terraform did
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        status = 128 - status
    os._exit(status)  # nothing is buffered, and a clean shutdown takes several milliseconds
