"""A small forked process that stands beside a supervised Terraform, for two jobs.

As a witness in the shim's process group, it tells whether a signal went to the whole group.
Terraform then has it already, and a second one would abort it and lose what it was creating.
As a watchdog, it stops Terraform gracefully and clears up if the shim is killed outright.
"""

import os
import select
import sys
from contextlib import suppress

from tfshim import scratch
from tfshim.libraries import psutil, signal
from tfshim.process.interrupts import SIGNALS

assert sys.platform != "win32"


class Watchdog:
    def __init__(
        self, shares_group: bool, alone: bool, channels: list[tuple[int, int]], inputs: list[int]
    ) -> None:
        """Start it before Terraform, so that there is no moment when nobody reads its output."""
        self.terraform = 0
        self.shares_group, self.alone = shares_group, alone
        questions, self.ask = os.pipe()
        self.hear, answers = os.pipe()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
        self.pid = os.fork()
        if self.pid == 0:
            try:
                # With these closed, Terraform's input ends when the shim does.
                for writer in (*inputs, *(writer for _, writer in channels)):
                    os.close(writer)
                self._serve(questions, answers, [reader for reader, _ in channels])
            finally:
                os._exit(0)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        os.close(questions)
        os.close(answers)

    def watch(self, terraform: int) -> None:
        self.terraform = terraform
        with suppress(OSError):
            os.write(self.ask, terraform.to_bytes(4))

    def interrupt_terraform(self) -> None:
        """Deliver one interrupt, unless Terraform got this one directly."""
        with suppress(OSError):
            os.write(self.ask, b"?")
            if os.read(self.hear, 1) == b"y" and self.shares_group:
                return
        self._interrupt()

    def dismiss(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.ask)
        os.close(self.hear)

    def _interrupt(self) -> None:
        """Signal as Ctrl-C does. Before 1.1 the process that listens is Terraform's child."""
        if self.alone:
            # If a provisioner dies of the same signal, 1.15.5 sometimes loses the new object.
            with suppress(OSError):
                os.kill(self.terraform, signal.SIGINT)
            return
        if not self.shares_group:
            with suppress(OSError):
                os.killpg(self.terraform, signal.SIGINT)
            return
        with suppress(psutil.Error):
            first = psutil.Process(self.terraform)
            for process in [first, *first.children(recursive=True)]:
                with suppress(OSError):
                    if os.getpgid(process.pid) == os.getpgrp():
                        os.kill(process.pid, signal.SIGINT)

    def _serve(self, questions: int, answers: int, outputs: list[int]) -> None:
        if not self.shares_group:
            os.setsid()
        for descriptor in (self.ask, self.hear, 0, 1, 2):
            if descriptor not in (questions, answers, *outputs):
                with suppress(OSError):
                    os.close(descriptor)
        self.terraform = int.from_bytes(os.read(questions, 4))
        stopping = not self.terraform
        while os.read(questions, 1):
            stopping = True
            pending = signal.sigpending().intersection(SIGNALS)
            for number in pending:
                signal.sigwait([number])
            os.write(answers, b"y" if pending else b"n")
        if not stopping:
            self._interrupt()
        # Keep reading, or Terraform dies of a broken pipe with the lock held.
        while outputs:
            for reader in select.select(outputs, [], [])[0]:
                with suppress(OSError):
                    if os.read(reader, 1 << 16):
                        continue
                outputs.remove(reader)
        scratch.remove()
