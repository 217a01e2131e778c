"""The shim as a process: what never reaches the pipeline, how errors are told, and how it ends."""

import gc
import os
import sys
from collections.abc import Callable

from tfshim import cache, decision, handover, notes, pipeline, scratch
from tfshim.errors import Interrupted, ShimError, describe
from tfshim.libraries import signal, typing
from tfshim.process import interrupts
from tfshim.releases import resolve, search

MAX_NESTED_WRAPPERS = 16


def main(program: str, args: list[str], home: str = "") -> "typing.NoReturn":
    status = finishing(lambda: _start(program, args, home))
    if status < 0 and sys.platform != "win32":  # die as Terraform did
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        status = 128 - status
    os._exit(status)  # nothing is buffered, and a clean shutdown takes several milliseconds


def _start(program: str, args: list[str], home: str) -> int:
    _pass_on_if_looping(program, args)
    if os.environ.get("COMP_LINE"):  # the shell asks for completions, and wants nothing else
        found = decision.decide(program, args, home).binary
        handover.become(found.path, args, found.environment(handover.environment(), args))
    return pipeline.invoke(program, args, home)


def _pass_on_if_looping(program: str, args: list[str]) -> None:
    """A wrapper handed our own command back. It has been through the stages, so only pass it on."""
    if os.environ.get(handover.TRAIL, "").count("\n") > MAX_NESTED_WRAPPERS:
        raise ShimError(
            "a wrapper on PATH keeps calling tfshim back. "
            "Set TFSHIM_TERRAFORM or TFSHIM_TOFU to the real binary."
        )
    if visited := handover.visited(args):
        for path in search.real_programs(program, cache.Inputs()):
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
