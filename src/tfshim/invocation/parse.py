"""One Terraform command line, taken apart so that it can be put together word for word."""

from collections.abc import Callable, Mapping

from tfshim import prescan
from tfshim.invocation import words
from tfshim.records import NamedTuple

# Every other flag, known or not, takes a value only after "=".
VALUE_FLAGS = frozenset(
    """-backend-config -backup -backup-out -cloud-run -config -deprecation -exclude -exclude-file
    -filter -from-module -fs-mirror -generate-config-out -id -invoke -json-into -junit-xml
    -lock-timeout -lockfile -module -module-depth -net-mirror -out -parallelism -plan -platform
    -plugin-cache-dir -plugin-dir -provider -replace -run-parallelism -state -state-out -target
    -target-file -test-directory -type -var -var-file""".split()  # noqa: SIM905
)
SWITCHES = frozenset(
    """-allow-missing -allow-missing-config -auto-approve -backend -chdir -check -compact-warnings
    -concise -consolidate-errors -consolidate-warnings -destroy -detailed-exitcode -diff
    -draw-cycles -dry-run -force -force-copy -get -get-plugins -help -ignore-remote-version -input
    -json -list -lock -migrate-state -no-color -or-create -raw -reconfigure -recursive -refresh
    -refresh-only -show-sensitive -suppress-forget-errors -update -upgrade -verbose -verify-plugins
    -version -write""".split()  # noqa: SIM905
)
_SWITCHES_OF = {"console": ("-plan",), "show": ("-config", "-state")}  # elsewhere they take a value
ADDRESS_FLAGS = ("-target", "-replace", "-exclude")
SETTINGS_FLAGS = ("-var-file", "-backend-config")
INPUT_FLAGS = (*SETTINGS_FLAGS, "-state", "-plan", "-target-file", "-exclude-file")
OUTPUT_FLAGS = ("-out", "-state-out", "-backup", "-backup-out", "-generate-config-out")
DIRECTORY_FLAGS = ("-chdir", "-config", "-plugin-dir", "-from-module", "-fs-mirror")
# Terraform removes these wherever they stand, even after the operands.
ANYWHERE = ("-no-color", "-compact-warnings")
VARIABLE_FLAGS = ("-var", "-var-file")
APPROVING_FLAGS = ("-auto-approve", "-force")
LOCK_FLAGS = ("-lock", "-lock-timeout")
SECRET_FLAGS = ("-var", "-backend-config")
_TRUE = ("1", "t", "T", "true", "TRUE", "True")


class Flag(NamedTuple):
    name: str  # with one dash
    value: str | None
    words: tuple[str, ...]  # as typed
    inherited: bool = False  # from TF_CLI_ARGS

    def with_value(self, value: str) -> "Flag":
        """The same spelling with another value."""
        head = self.words[0].partition("=")[0]
        typed = (head, value) if len(self.words) == 2 else (f"{head}={value}",)
        return self._replace(value=value, words=typed)


def flag(name: str, value: str | None = None) -> Flag:
    return Flag(name, value, (name if value is None else f"{name}={value}",))


class Invocation(NamedTuple):
    options: tuple[str, ...] = ()  # what stands before the subcommand
    command: str = ""  # "plan", "state mv"
    flags: tuple[Flag, ...] = ()
    tail: tuple[str, ...] = ()  # from "--" or the first operand on

    @property
    def argv(self) -> list[str]:
        return [*self.options, *filter(None, self.command.split(" ")), *self.arguments]

    @property
    def arguments(self) -> list[str]:
        return [*(word for flag in self.flags for word in flag.words), *self.tail]

    @property
    def operands(self) -> list[str]:
        tail = self.tail[1:] if self.tail[:1] == ("--",) else self.tail
        return [word for word in tail if word not in ANYWHERE]

    @property
    def chdir(self) -> str:
        return prescan.chdir(list(self.options))

    @property
    def informational(self) -> bool:
        """Whether Terraform will only print its help or its version."""
        argv = self.argv
        before_dashes = argv[: argv.index("--")] if "--" in argv else argv
        wants_help = not {"-h", "-help", "--help"}.isdisjoint(before_dashes)
        return wants_help or not {"-v", "-version", "--version"}.isdisjoint(argv)

    @property
    def approved(self) -> bool:
        """Whether an apply or destroy was told not to ask."""
        return any(map(self.enabled, APPROVING_FLAGS))

    def only(self, *names: str) -> tuple[Flag, ...]:
        return tuple(flag for flag in self.flags if flag.name in names)

    def values(self, name: str) -> list[str]:
        return [flag.value for flag in self.only(name) if flag.value is not None]

    def value(self, name: str) -> str:
        """The last value wins, as in Terraform."""
        return ["", *self.values(name)][-1]

    def enabled(self, name: str, default: bool = False) -> bool:
        if name in ANYWHERE and name in self.tail:
            return True
        given = self.only(name)
        return given[-1].value in (None, *_TRUE) if given else default

    def without(self, *names: str) -> "Invocation":
        return self._replace(flags=tuple(flag for flag in self.flags if flag.name not in names))

    def adding(self, *flags: Flag) -> "Invocation":
        return self._replace(flags=self.flags + flags)

    def with_operands(self, *operands: str) -> "Invocation":
        dashes = self.tail[:1] == ("--",) or any(word.startswith("-") for word in operands[:1])
        kept = [word for word in self.tail if word in ANYWHERE]
        return self._replace(tail=(*(["--"] if dashes else []), *operands, *kept))

    def then(self, word: str) -> "Invocation":
        """How the line reads with one more word. It keeps only what says where that word stands."""
        recent = self._replace(options=self.options[-2:], flags=self.flags[-1:], tail=self.tail[:3])
        return parse([*recent.argv, word])

    def extend_last_flag(self, value: str, count: int) -> "Invocation":
        """Give the last flag a value that takes in the next `count` words, and read on."""
        flags, tail = _take_flags(self.command, list(self.tail[count:]))
        last = self.flags[-1].with_value(value)
        return self._replace(flags=(*self.flags[:-1], last, *flags), tail=tuple(tail))

    def with_values(self, change: Callable[[Flag, str], str]) -> "Invocation":
        """Pass each flag's value through `change`."""
        flags = (f if f.value is None else f.with_value(change(f, f.value)) for f in self.flags)
        return self._replace(flags=tuple(flags))

    def masked(self) -> "Invocation":
        """A copy that is safe to show: variable and backend values are hidden."""
        rest = list(self.tail)
        tail: list[str] = []
        while rest:  # a flag that stands after an operand holds a secret all the same
            found, rest = _take_flags(self.command, rest)
            tail += [*(word for flag in found for word in _mask(flag).words), *rest[:1]]
            del rest[:1]
        return self._replace(flags=tuple(map(_mask, self.flags)), tail=tuple(tail))


def _mask(flag: Flag) -> Flag:
    if flag.name in SECRET_FLAGS and flag.value and "=" in flag.value:
        return flag.with_value(flag.value.partition("=")[0] + "=***")
    return flag


def parse(args: list[str], environ: Mapping[str, str] | None = None) -> Invocation:
    """Read `args`, with the arguments that `environ` adds in their place."""
    start, end = prescan.locate_command(args)
    if any(" " in word for word in args[start:end]):  # no command's name has a space
        return Invocation(tail=tuple(args))
    command = " ".join(args[start:end])
    added = words.from_environment(command, environ) if environ and command else []
    flags, tail = _take_flags(command, [*added, *args[end:]])
    count = len(_take_flags(command, added)[0])
    flags[:count] = [flag._replace(inherited=True) for flag in flags[:count]]
    return Invocation(tuple(args[:start]), command, tuple(flags), tuple(tail))


def _take_flags(command: str, args: list[str]) -> tuple[list[Flag], list[str]]:
    flags = []
    at = 0
    while at < len(args) and args[at].startswith("-") and args[at] not in ("-", "--"):
        head, equals, value = args[at].partition("=")
        name = head[1:] if head.startswith("--") else head
        takes_value = name in VALUE_FLAGS and name not in _SWITCHES_OF.get(command, ())
        if not equals and takes_value and at + 1 < len(args):
            flags.append(Flag(name, args[at + 1], (args[at], args[at + 1])))
        else:
            flags.append(Flag(name, value if equals else None, (args[at],)))
        at += len(flags[-1].words)
    return flags, args[at:]
