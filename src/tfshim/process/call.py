"""One command for the real binary, with everything that the fixes need to know about it."""

import os
import sys
from collections.abc import Callable

from tfshim import handover, notes, prescan, scratch
from tfshim.binary import Binary
from tfshim.capabilities import HEARS_INTERRUPTS_ITSELF
from tfshim.invocation import words
from tfshim.invocation.parse import Flag, Invocation, parse
from tfshim.libraries import shlex
from tfshim.output import result
from tfshim.output.result import Result
from tfshim.output.streams import Filter, HoldErrors, Stream, chained
from tfshim.process import held_input, interrupts, pipes, supervise, supervise_windows
from tfshim.records import NamedTuple
from tfshim.settings import Settings

_TAKING_A_DIRECTORY = ("init", "plan", "apply", "destroy", "refresh", "validate", "console")


class Borrowed(NamedTuple):
    """The configuration of another directory, which stands in for the working directory's own."""

    directory: str  # relative to the working directory, with forward slashes
    copies: tuple[tuple[str, bytes], ...] = ()  # the files that Terraform has to find there


class Call(NamedTuple):
    binary: Binary
    settings: Settings
    invocation: Invocation  # with the arguments from TF_CLI_ARGS in their place
    stdin: str = ""  # a file to read in place of the user's stdin
    variables: tuple[tuple[str, str], ...] = ()  # added to the environment
    holds_errors: bool = False  # keep them in Result.pending, as a fix may mend them
    show: Filter | None = None  # what to show of stdout
    watchers: tuple[Filter, ...] = ()  # each is given all of stdout, before it is shown
    show_errors: Filter | None = None  # what to show of stderr
    borrowed: Borrowed | None = None

    @property
    def directory(self) -> str:
        """Where Terraform works, after -chdir."""
        return os.path.realpath(self.invocation.chdir or ".")

    def path(self, *parts: str) -> str:
        """A path from the command line, as Terraform resolves it."""
        return os.path.join(self.directory, *parts)

    @property
    def data_directory(self) -> str:
        return self.path(self.getenv("TF_DATA_DIR") or ".terraform")

    @property
    def config_directory(self) -> str:
        """The root module. Old releases take it as an operand."""
        invocation = self.invocation
        if self.borrowed:
            return os.path.normpath(self.path(self.borrowed.directory))
        if invocation.command == "import":
            return os.path.normpath(self.path(invocation.value("-config")))
        takes_one = invocation.command in _TAKING_A_DIRECTORY
        given = self.path(*invocation.operands[:1]) if takes_one else self.directory
        return os.path.normpath(given) if os.path.isdir(given) else self.directory

    @property
    def saved_plan(self) -> str:
        """The plan file that `apply` was given, if any."""
        given = self.path(*self.invocation.operands[:1])
        return given if self.invocation.command == "apply" and os.path.isfile(given) else ""

    @property
    def destroys(self) -> bool:
        """Whether the command itself asks for everything to be destroyed."""
        return self.invocation.command == "destroy" or self.invocation.enabled("-destroy")

    @property
    def workspace(self) -> str:
        if chosen := self.getenv("TF_WORKSPACE"):
            return chosen
        try:
            with open(os.path.join(self.data_directory, "environment"), "rb") as file:
                return os.fsdecode(file.read().strip()) or "default"
        except OSError:
            return "default"

    def getenv(self, name: str) -> str:
        return dict(self.variables).get(name, os.environ.get(name, ""))

    def with_invocation(self, invocation: Invocation, *added: Flag) -> "Call":
        return self._replace(invocation=invocation.adding(*added))

    def watched(self, *watchers: Filter) -> "Call":
        return self._replace(watchers=(*self.watchers, *watchers))

    def with_variable(self, name: str, value: str) -> "Call":
        return self._replace(variables=(*self.variables, (name, value)))

    def in_workspace(self, name: str) -> "Call":
        return self.with_variable("TF_WORKSPACE", name)

    def with_stdin_kept(self) -> "Call":
        """For `state push -`, where Terraform too would read all of stdin first."""
        if self.stdin or (self.invocation.command, self.invocation.operands) != (
            "state push",
            ["-"],
        ):
            return self
        return self._replace(stdin=scratch.save("stdin.tfstate", sys.stdin.buffer.read()))

    def repeatable(self) -> "Call":
        """For a command that may run more than once."""
        return self.with_invocation(pipes.keep(self.invocation, self.directory))

    @property
    def typed(self) -> list[str]:
        """The arguments without those from the environment."""
        own = tuple(flag for flag in self.invocation.flags if not flag.inherited)
        return self.invocation._replace(flags=own).argv

    def with_typed(self, args: list[str]) -> Invocation:
        if (new := parse(args)).command != self.invocation.command:
            return parse(args, os.environ)
        inherited = (flag for flag in self.invocation.flags if flag.inherited)
        return new._replace(flags=(*inherited, *new.flags))

    def split_off_inherited(self, args: list[str]) -> tuple[list[str], dict[str, str | None]]:
        """Take `args` as the whole command line, and give the changes to the environment for that.

        What came from the environment goes back there, as anyone can read a process's arguments.
        """
        args, concealed = list(args), list[str]()
        for flag in (flag for flag in self.invocation.flags if flag.inherited):
            size = len(flag.words)
            starts = (at for at in range(len(args)) if tuple(args[at : at + size]) == flag.words)
            if (at := next(starts, None)) is not None:
                concealed += flag.words
                del args[at : at + size]
        specific, general = prescan.variables(prescan.command(args))
        return args, {specific: shlex.join(concealed) or None, general: None}

    def command_line(self) -> tuple[list[str], dict[str, str]]:
        """The arguments and the environment that make Terraform see exactly this invocation."""
        invocation = self.invocation
        changes: dict[str, str | None] = dict(self.variables)
        args, arguments = invocation.argv, invocation.arguments
        try:
            added = words.from_environment(invocation.command, os.environ)
        except ValueError:
            added = None
        inherited = {flag.words[0] for flag in invocation.flags if flag.inherited}
        if added is not None and arguments[: len(added)] == added and inherited.issubset(added):
            start = len(args) - len(arguments)  # what came from the environment stays there
            del args[start : start + len(added)]
        elif invocation.command:
            args, replaced = self.split_off_inherited(args)
            changes |= replaced
        return args, self.binary.environment(handover.environment(changes), args)


Run = Callable[[Call], Result]


def run(call: Call, dialogue: "held_input.Dialogue | None" = None) -> Result:
    """Run the call in front of the user: live output, prompts, and one graceful interrupt."""
    supervisor = supervise_windows if sys.platform == "win32" else supervise
    interrupts.check()
    args, environ = call.with_invocation(pipes.swapped(call.invocation)).command_line()
    errors = HoldErrors()
    holding = errors if call.holds_errors else None
    streams = [
        Stream(notes.STDOUT, call.show, call.watchers),
        Stream(notes.STDERR, chained(call.show_errors, holding) if call.show_errors else holding),
    ]
    stdin = os.open(call.stdin, os.O_RDONLY) if call.stdin else None
    try:
        argv = [call.binary.path, *args]
        alone = not call.binary.wrapper and call.binary.has(HEARS_INTERRUPTS_ITSELF)
        status = supervisor.supervise(argv, environ, stdin, streams, dialogue, alone)
    finally:
        if stdin is not None:
            os.close(stdin)
    for stream in streams:
        stream.feed(b"")
    stdout, stderr = (bytes(stream.kept) for stream in streams)
    ended = result.read(status, stdout, stderr, json=call.invocation.enabled("-json"))
    held = ((notes.STDERR, bytes(errors.held)),)
    return ended._replace(interrupted=bool(interrupts.received), pending=held)
