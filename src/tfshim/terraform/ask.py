"""The shim's own calls to Terraform: unseen, and in the user's workspace and data directory."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from tfshim.errors import ShimError
from tfshim.invocation import glance
from tfshim.invocation.parse import VARIABLE_FLAGS, Invocation
from tfshim.terraform import diagnostics, handover, interrupts, pipes
from tfshim.terraform.binary import QUIET
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def kept(call: Call, *names: str) -> list[str]:
    """The user's own flags of these names, to pass on."""
    return pipes.keep(Invocation(flags=call.invocation.only(*names)), call.directory).arguments


def early_variables(call: Call) -> list[str]:
    """Recent releases need variables for every command: a key or a module's source may use one."""
    return kept(call, *VARIABLE_FLAGS) if call.binary.since("1.15", tofu="1.8") else []


def ask(call: Call, *words: str, stdin: bytes = b"") -> Result:
    from plumbum import local

    call = call.instead(pipes.swapped(call.invocation))._replace(binary=call.binary.direct())
    if call.binary.publishes and not {"pull", "-json"}.isdisjoint(words):
        raise ShimError(
            f"{call.binary.path} copies its output to a log, where the state must not go. "
            "Put tfshim behind it: run `tfshim install --replace` on the real binary."
        )
    local.env.clear()  # plumbum would add its own copy of the environment
    # The shim also works on other directories with releases that have no -chdir.
    moved = bool(call.invocation.chdir) and not call.binary.since("0.14")
    args, replaced = call.concealing([*(() if moved else call.invocation.options), *words])
    environ = call.binary.environment(
        handover.environment({**dict(call.variables), **QUIET, **replaced}), args
    )
    started: list[subprocess.Popen[bytes]] = []

    def interrupt() -> None:
        if sys.platform != "win32":
            with suppress(OSError, IndexError):
                os.killpg(started[0].pid, signal.SIGINT)

    earlier = len(interrupts.received)
    with interrupts.deferred(interrupt):
        # Its own session, so that it hears each interrupt once: from the shim.
        command = local[local.path(call.binary.path)]
        process: Any = command.popen(
            args,
            env=environ,
            cwd=call.directory if moved else None,
            new_session=True,
            close_fds=False,
        )
        started.append(process)
        stdout, stderr = process.communicate(stdin)
    interrupts.check(earlier)
    # `terraform | cat` exits 0 whatever happened.
    lost_status = call.binary.wrapper and re.search(
        r"(?m)^(Error|Failed)", diagnostics.plain(stderr)
    )
    return Result(process.returncode or int(bool(lost_status)), stdout, stderr)


def answer(call: Call, *words: str, stdin: bytes = b"") -> bytes:
    """The stdout of a call that has to succeed."""
    result = ask(call, *words, stdin=stdin)
    if result.status:
        raise failure(glance.command(list(words)), result)
    return result.stdout


def failure(command: str, result: Result) -> ShimError:
    reason = diagnostics.headline(result.stderr) or f"exit status {result.status}"
    return ShimError(f"`terraform {command}` failed: {reason}. Run it yourself for the details.")
