"""Answer Terraform's own question, once the plan that it printed has been judged.

Terraform keeps its lock while it waits. Only a whole "yes" lets it go on, and no whole "yes" is
written before the verdict, so a shim that fails or dies has applied nothing.
"""

import re

from tfshim import notes
from tfshim.capabilities import REJECTS_UNFINISHED_INPUT, SHOWS_PLAN_UNASKED, SKIPS_AN_EMPTY_DESTROY
from tfshim.guard import reading
from tfshim.guard.gate import Gate
from tfshim.invocation.parse import APPROVING_FLAGS, flag
from tfshim.output.plan_text import PlanText
from tfshim.output.result import Result
from tfshim.output.screen import Screen
from tfshim.output.streams import chained
from tfshim.process import interrupts, pipes
from tfshim.process.call import Call, run
from tfshim.process.held_input import Dialogue, HeldInput, Steps

PATIENCE = 0.2  # seconds that typed input is on offer to a reader who may not exist


def answered(call: Call, gate: Gate) -> Result:
    call = call.with_invocation(pipes.keep_stdin(call.invocation, call.directory))
    with HeldInput() as stdin:
        asked = _Conversation(call, gate, stdin)
        shown = (
            _asking(call).watched(asked.plan.feed)._replace(show=chained(asked.screen, call.show))
        )
        result = run(shown, Dialogue(stdin, asked.steps()))
    if asked.objection:
        raise asked.objection
    return result


def _asking(call: Call) -> Call:
    """Switch off what skips the question, after the flags that TF_CLI_ARGS puts first."""
    flags = call.invocation.flags
    inherited = [given for given in flags if given.inherited]
    off = [flag(name, "false") for name in APPROVING_FLAGS if call.invocation.enabled(name)]
    typed = [given for given in flags if not (given.inherited or given.name in APPROVING_FLAGS)]
    return (
        call.with_invocation(call.invocation._replace(flags=(*inherited, *off, *typed)))
        if off
        else call
    )


class _Conversation:
    def __init__(self, call: Call, gate: Gate, stdin: HeldInput) -> None:
        self.call, self.gate, self.stdin = call, gate, stdin
        self.approved = call.invocation.approved
        self.plan = PlanText(call.binary)
        # Before 0.15.4 an apply shows its plan only in order to ask, and a plan can hold secrets.
        self.screen = Screen(self.approved, hide_plan=not call.binary.has(SHOWS_PLAN_UNASKED))
        self.objection: Exception | None = None

    def steps(self) -> Steps[None]:
        try:
            yield from self._until_the_question_waits()
            if not self.stdin.closed:
                yield from self._answer()
        except Exception as error:  # a refusal, or a failure to reach a verdict
            self.objection = error
            self.screen.open_up(show_question=False)
            if not self.stdin.closed:
                self.stdin.write(b"\n")
        while self.stdin.terminal and not self.stdin.closed:  # a helper may ask again
            yield from self._serve_a_helper()
        self.stdin.close()

    def _until_the_question_waits(self) -> Steps[None]:
        """An id can imitate the question, but it cannot read the first letter of the answer."""
        while not self.stdin.closed:
            if self.screen.asks_for_consent:
                yield from self.stdin.send(b"y")
                if self.screen.asks_for_consent:
                    return
            elif self.screen.asks_for_a_value:
                self.screen.answered()
                yield from self._pass_on((yield from self._value()))
            else:
                yield from self._serve_a_helper()

    def _serve_a_helper(self) -> Steps[None]:
        if not self.stdin.wanted_by_a_helper():
            yield self.stdin.tick()
            return
        # The reader may be Terraform itself: before 1.1 its launcher holds a prompt back for 0.1 s.
        yield PATIENCE
        if not self.screen.prompt and self.stdin.wanted_by_a_helper():
            yield from self._pass_on((yield from self.stdin.users_line()), PATIENCE)

    def _value(self) -> Steps[bytes]:
        line = yield from self.stdin.users_line()
        # Before 0.15 the end of the input ends a value, and the run goes on.
        return (
            line
            if line.endswith(b"\n") or self.call.binary.has(REJECTS_UNFINISHED_INPUT)
            else line + b"\n"
        )

    def _pass_on(self, line: bytes, patience: float = float("inf")) -> Steps[None]:
        """Hand a line over in pieces that cannot spell "yes", and stop if the question reads it."""
        for piece in re.findall(rb"(?s)(?:(?!yes).){1,1000}|y", line):
            taken = yield from self.stdin.send(piece, patience)
            if not taken or self.screen.asks_for_consent:
                return
        if not line.endswith(b"\n"):
            self._end_the_input()

    def _answer(self) -> Steps[None]:
        """Terraform has read "y"."""
        if self.call.destroys and not self.call.binary.has(SKIPS_AN_EMPTY_DESTROY):
            self.plan.to_destroy = self.plan.to_destroy or 0  # these ask about an empty plan too
        self.gate.check(self.call, lambda: reading.printed(self.call, self.plan), locked=True)
        automatic = self.approved and self.screen.holds_the_question
        if question := self.screen.open_up(show_question=not automatic):
            notes.write(notes.STDOUT, self.call.show(question) if self.call.show else question)
        line = b"yes\n" if automatic else (yield from self.stdin.users_line())
        if interrupts.received:
            return  # Terraform is about to hear of it
        ending = b"\n" if line.endswith(b"\n") else b""
        if rest := (b"es" if line.rstrip() == b"yes" else b"") + ending:
            self.stdin.write(rest)
        if not ending:
            self._end_the_input()

    def _end_the_input(self) -> None:
        if self.stdin.terminal:
            self.stdin.write(b"")
        else:
            self.stdin.close()
