"""The `tfshim` command line. Each command is a module here: arguments in, text out."""

import functools
import importlib
import inspect
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from typing import Any

from plumbum import cli

from tfshim import __version__, load_on_first_use, notes, prescan, program, terragrunt
from tfshim.decision import Decision, decide_inside
from tfshim.errors import ShimError
from tfshim.invocation.parse import flag, parse
from tfshim.legacy import borrowing, copies
from tfshim.process.call import Call
from tfshim.releases.resolve import preferred_name
from tfshim.settings import nearest

load_on_first_use(__name__)
from tfshim.cli import completion, unit  # noqa: E402 - these load on first use only from here on

_BY_JOB = {
    "Set it up": {
        "install": "put the shim in front of terraform and tofu",
        "uninstall": "remove the shims",
        "env": "print the line that puts the shims on PATH",
        "run": "run Terraform through the shim, with nothing installed",
    },
    "Look before you act": {
        "check": "say whether the guard would refuse a saved plan",
        "doctor": "check the set-up, the binary, the configuration and the state",
        "explain": "show what the shim would do with a command",
        "fixes": "list the known faults and what is done about them",
    },
    "Change the state": {
        "moves": "find, rehearse and make moves in state",
        "upgrade": "port the configuration and the states to a newer release, with proof",
        "repair": "make the state repairs that doctor found",
    },
    "Go back": {
        "history": "list the backups of the state",
        "undo": "take back a change to the state",
        "restore": "put single objects back into the state",
    },
    "Choose the release": {
        "pin": "pin this directory to a release",
        "get": "download and verify a release",
        "versions": "list the installed releases",
    },
}
COMMANDS = [name for group in _BY_JOB.values() for name in group]

_running = ExitStack()  # what has to be cleared when the command ends


class Command(cli.Application):
    """A command's docstring is its help, with EXAMPLE below it."""

    VERSION = __version__
    EXAMPLE = ""

    def __init_subclass__(cls) -> None:
        cls.DESCRIPTION_MORE = f"Example:\n\n    {cls.EXAMPLE}\n"
        if work := vars(cls).get("main"):
            cls.main = _printing(work)  # type: ignore[method-assign]


Command.unbind_switches("completions", "help-all")  # these are for plumbum's own subcommands


def command_named(name: str) -> type[Command]:
    if name not in COMMANDS:
        raise ShimError(f"no command {name!r}. Did you mean {nearest(name, COMMANDS)!r}?")
    found: type[Command] = getattr(importlib.import_module(f"{__name__}.{name}"), name.title())
    return found


def _printing(work: Callable[..., Any]) -> Callable[..., Any]:
    """While the arguments are parsed, stdout is held back. The command itself gets the real one."""

    @functools.wraps(work)
    def main(*args: Any) -> Any:
        with redirect_stdout(sys.__stdout__), _running:
            return work(*args)

    main.__signature__ = inspect.signature(work)  # type: ignore[attr-defined]
    return main


class ProjectCommand(Command):
    """A command about the configuration in a directory."""

    tofu = cli.Flag("--tofu", help="use OpenTofu (the default where there is no Terraform)")

    workplace: "unit.Workplace | None" = None

    def program(self) -> str:
        if self.tofu:
            return "tofu"
        return self.workplace.product if self.workplace else preferred_name()

    def enter_the_unit(self, directory: str = ".") -> list[str]:
        """In a terragrunt unit, go where its Terraform runs. Returns its arguments for a plan."""
        if not terragrunt.is_unit(directory):
            return []
        try:
            self.workplace = unit.workplace(unit.as_typed(directory))
        except ShimError as error:
            # Older releases of terragrunt run a unit with no `source` where it is.
            if not any(
                os.path.exists(os.path.join(directory, n))
                for n in (".terraform", "terraform.tfstate")
            ):
                raise
            notes.say(f"going on without terragrunt's inputs: {error}")
            os.chdir(directory)
            return []
        self.workplace.enter()
        return self.workplace.plan_args

    def decision(self, args: list[str]) -> Decision:
        return decide_inside(self.program(), args)

    def call(self, *args: str) -> Call:
        """What `terraform ARGS` would work with."""
        decision = self.decision(list(args))
        for problem in decision.problems:
            notes.say(f"warning: {problem}")
        return self.call_for(decision, list(args))

    def with_its_configuration(self, call: Call) -> Call:
        """After `init DIR`, the backend's block and the resources are in that directory."""
        _running.enter_context(copies.placed(call := borrowing.resumed(call, whole=True)))
        return call

    def call_for(self, decision: Decision, args: list[str]) -> Call:
        if not decision.binary.version:
            raise ShimError(f"{decision.binary} does not tell its version. Check that it runs.")
        try:
            call = decision.call(parse(args, os.environ))
        except ValueError as error:
            raise ShimError(f"TF_CLI_ARGS {error}. Correct it.") from None
        decision.keep_house(call)
        return call


class WritingCommand(ProjectCommand):
    """A command that may write state."""

    lock_timeout = cli.SwitchAttr(
        "--lock-timeout", str, argname="DURATION", help="how long to wait for the state's lock"
    )

    def call(self, *args: str) -> Call:
        call = super().call(*args)
        waiting = [flag("-lock-timeout", self.lock_timeout)] if self.lock_timeout else []
        return call.with_invocation(call.invocation.adding(*waiting))

    def call_in(self, directory: str, args: Sequence[str]) -> Call:
        """A plan in one of two directories. Neither may see the inputs of the other's unit."""
        if not terragrunt.is_unit(directory):
            return self.call(*[f"-chdir={directory}"] * (directory != "."), "plan", *args)
        self.workplace = place = unit.workplace(unit.as_typed(directory))
        with place.visited():
            call = self.call(
                f"-chdir={place.directory}",
                "plan",
                *place.plan_args,
                *unit.anchored(args, directory),
            )
        return call._replace(variables=tuple(place.environ.items()))

    def plan_call(self, args: tuple[str, ...]) -> Call:
        options = [arg for arg in args if arg.startswith("-chdir=")]
        own = [arg for arg in args if arg not in options]
        if not terragrunt.is_unit(directory := prescan.chdir(options) or "."):
            return self.call(*options, "plan", *own)
        typed = unit.anchored(own, directory)
        return self.call("plan", *self.enter_the_unit(directory), *typed)


def split_at_flags(args: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A command's own operands, and the arguments for Terraform that stood after `--`."""
    at = next((at for at, arg in enumerate(args) if arg.startswith("-")), len(args))
    return args[:at], args[at:]


def main(args: list[str]) -> int:
    return program.finishing(lambda: _dispatch(args))


def _dispatch(args: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # as Terraform does, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    if line := os.environ.get("COMP_LINE"):
        point = os.environ.get("COMP_POINT", "")
        words = completion.candidates(line[: int(point)] if point.isdecimal() else line)
        print(end="".join(f"{word}\n" for word in words))
        return 0
    name = args[0] if args else "--help"
    if name in ("-v", "--version"):
        print(f"tfshim {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        print("A terraform shim that mends known faults and guards unattended applies.")
        for job, group in _BY_JOB.items():
            print(f"\n{job}:", *(f"    {name:<11}{does}" for name, does in group.items()), sep="\n")
        print("\nEach command has its own help, with an example:\n    tfshim install --help")
        return 0
    command = command_named(name)
    try:
        with redirect_stdout(io.StringIO()) as held:
            status = command.run([f"tfshim {name}", *args[1:]], exit=False)[1]
        if status == 2:  # how plumbum reports a mistake, which to a pipeline means "changes"
            mistake = held.getvalue().partition("\n")[0].partition(": ")[2]
            own = args[: args.index("--")] if "--" in args else args
            if strays := [arg for arg in own if re.match(r"-[a-z]{2}", arg)]:
                flag_name = strays[0].partition("=")[0]
                mistake = f"{flag_name} is not one of tfshim's flags. Put Terraform's after `--`"
            raise ShimError(f"{mistake}. See `tfshim {name} --help`.")
        print(end=held.getvalue(), flush=True)
    except BrokenPipeError:  # `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), notes.STDOUT)
        return 0
    return int(status or 0)
