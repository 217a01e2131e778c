"""The shim's own calls to Terraform: unseen, and in the user's workspace and data directory."""

import os
import re
import signal
import sys
from contextlib import suppress

from tfshim import handover, prescan, spawn
from tfshim.capabilities import CHDIR, VARIABLES_FOR_EVERY_COMMAND
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.invocation.parse import VARIABLE_FLAGS, Invocation
from tfshim.libraries import subprocess
from tfshim.output import result
from tfshim.output.result import Result
from tfshim.process import interrupts, pipes
from tfshim.process.call import Call

# Terraform can deadlock as it gives back a consul lock, if the goroutine that watches the lock has
# not started yet. On one thread that goroutine always starts first.
_ONE_THREAD = {"GOMAXPROCS": "1"}


def users_flags(call: Call, *names: str) -> list[str]:
    """The user's own flags of these names, to pass on."""
    return pipes.keep(Invocation(flags=call.invocation.only(*names)), call.directory).arguments


def early_variables(call: Call) -> list[str]:
    """Recent releases need variables for every command: a key or a module's source may use one."""
    needed = call.binary.has(VARIABLES_FOR_EVERY_COMMAND)
    return users_flags(call, *VARIABLE_FLAGS) if needed else []


def ask(call: Call, *words: str, stdin: bytes = b"") -> Result:
    call = call._replace(binary=call.binary.direct(), invocation=pipes.swapped(call.invocation))
    if call.binary.publishes and not {"pull", "-json"}.isdisjoint(words):
        raise ShimError(
            f"{call.binary.path} copies its output to a log, where the state must not go. "
            "Put tfshim behind it: run `tfshim install --replace` on the real binary."
        )
    # The shim also works on other directories with releases that have no -chdir.
    moved = bool(call.invocation.chdir) and not call.binary.has(CHDIR)
    args, replaced = call.split_off_inherited([*(() if moved else call.invocation.options), *words])
    changes = {**dict(call.variables), **handover.QUIET, **replaced}
    if _is_on_consul(call):
        changes |= _ONE_THREAD
    environ = call.binary.environment(handover.environment(changes), args)
    started: list[subprocess.Popen[bytes]] = []

    def interrupt() -> None:
        if sys.platform != "win32":
            with suppress(OSError, IndexError):
                os.killpg(started[0].pid, signal.SIGINT)

    earlier = len(interrupts.received)
    with interrupts.deferred(interrupt):
        folder = call.directory if moved else None
        started.append(spawn.piped([call.binary.path, *args], environ, subprocess.PIPE, folder))
        stdout, stderr = started[0].communicate(stdin)
    interrupts.check(earlier)
    ended = result.read(started[0].returncode, stdout, stderr)
    # `terraform | cat` exits 0 whatever happened.
    failed = call.binary.wrapper and (ended.errors or re.match("Error|Failed", ended.complaint))
    return ended._replace(status=ended.status or int(bool(failed)))


def _is_on_consul(call: Call) -> bool:
    try:
        found = backend.recorded(call)
    except ShimError:  # Terraform will say so, if the command needs the backend
        return False
    return bool(found and found.type == "consul")


def answer(call: Call, *words: str, stdin: bytes = b"") -> bytes:
    """The stdout of a call that has to succeed."""
    ended = ask(call, *words, stdin=stdin)
    if ended.status:
        raise failure(prescan.command(list(words)), ended)
    return ended.stdout


def failure(command: str, failed: Result) -> ShimError:
    reason = failed.headline or f"exit status {failed.status}"
    return ShimError(f"`terraform {command}` failed: {reason}. Run it yourself for the details.")
