"""What will happen to a command line. A real run follows the route, and `explain` prints it."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from tfshim import catalogue, notes, prescan
from tfshim.backups import step as backups
from tfshim.decision import Decision, decide
from tfshim.errors import Refusal, describe
from tfshim.fixes import Fix
from tfshim.guard import step as guard
from tfshim.invocation.parse import Invocation, parse
from tfshim.legacy import copies, protection
from tfshim.libraries import TYPE_CHECKING, typing
from tfshim.process.call import Call
from tfshim.records import NamedTuple

if TYPE_CHECKING:
    T = typing.TypeVar("T")


class Route(NamedTuple):
    decision: Decision
    call: Call
    rewrites: dict[str, str] = {}  # noqa: RUF012 - a fix's id, and what it did
    fixes: tuple[Fix, ...] = ()  # those that apply to the rewritten call
    backed_up: bool = False
    guarded: bool = False

    @property
    def wrappers(self) -> list[Fix]:
        """From the outside in."""
        listed = [fix for name in catalogue.WRAPPERS for fix in self.fixes if fix.id == name]
        return listed + [fix for fix in self.fixes if fix.wrap and fix not in listed]

    @property
    def explains(self) -> bool:
        return any(fix.explain for fix in self.fixes) or bool(self._waiting)

    def explainers(self, failed: bool) -> list[Fix]:
        late = map(catalogue.load, self._waiting if failed else ())
        return [fix for fix in self.fixes if fix.explain] + [
            fix for fix in late if optional(fix, fix.when, self.call)
        ]

    @property
    def _waiting(self) -> list[str]:
        return self.decision.waiting(self.call.invocation)

    def refuse(self) -> None:
        for fix in self.fixes:
            if fix.refuse:
                fix.refuse(self.call)


def find(program: str, args: list[str], home: str = "", running: ExitStack | None = None) -> Route:
    """Locate, parse and rewrite. This changes nothing, unless it is for a real run.

    A real run may download its binary, and `running` holds what has to be cleared after it.
    """
    may_download = running is not None
    decision = decide(program, args, home, may_download)
    try:
        call = decision.call(parse(args, os.environ))
    except ValueError:  # TF_CLI_ARGS does not parse: Terraform says so, and does nothing
        return Route(decision, decision.call(Invocation(tail=tuple(args))))
    rewrites: dict[str, str] = {}
    waiting = list(catalogue.REWRITES)
    # A rewrite can reveal another command, flag or directory, and so wake an earlier one.
    while fix := next((f for f in decision.awake(call.invocation) if f.id in waiting), None):
        waiting.remove(fix.id)
        if fix.rewrite and (rewrite := optional(fix, fix.rewrite, call)):
            before, call = call, rewrite.call
            if rewrite.reason:
                rewrites[fix.id] = rewrite.reason
            if running and call.borrowed != before.borrowed:  # later rewrites may ask Terraform
                running.enter_context(copies.placed(call))
            if call.invocation.chdir != before.invocation.chdir:
                decision = decide(program, call.invocation.argv, home, may_download)
                call = call._replace(binary=decision.binary, settings=decision.settings)
    if call.invocation.command in ("plan", *prescan.WRITING) and _has_two_directories(call):
        call, problems = protection.joined(call, catalogue.ids, remember=may_download)
        decision = decision._replace(problems=list(dict.fromkeys(decision.problems + problems)))
    # If a fix that may refuse cannot tell whether it applies, nothing may run.
    awake = decision.awake(call.invocation)
    fixes = tuple(f for f in awake if (f.when(call) if f.refuse else optional(f, f.when, call)))
    command = "" if call.invocation.informational else call.invocation.command
    backed_up = command in prescan.BACKED_UP and optional(catalogue.BACKUP, backups.applies, call)
    guarded = command in (*prescan.APPLYING, *prescan.RENAMING) and guard.applies(call)
    return Route(decision, call, rewrites, fixes, bool(backed_up), guarded)


def _has_two_directories(call: Call) -> bool:
    record = os.path.join(call.data_directory, prescan.DIRECTORY_RECORD)
    return call.config_directory != call.directory or os.path.exists(record)


def optional(fix: Fix, stage: "Callable[..., T]", *args: object) -> "T | None":
    """A convenience that fails costs nothing but a line."""
    try:
        return stage(*args)
    except Refusal:
        raise
    except Exception as error:
        notes.note(fix.id, f"skipped: {describe(error)}")
        return None
