"""Flags that a release dropped or renamed, and that old scripts still pass."""

from tfshim.capabilities import REJECTS_UNUSED_BACKUP_FLAGS, Since
from tfshim.configuration import backend
from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Rewrite
from tfshim.invocation.parse import VARIABLE_FLAGS, Flag, Invocation, flag
from tfshim.records import NamedTuple

ID = "removed-flags"


class Removal(NamedTuple):
    commands: str  # divided by commas
    name: str
    gone: str  # from this release of Terraform on, and in every OpenTofu
    back: Since = Since(None, tofu=None)  # the releases that have it again
    values: tuple[str, ...] = ()  # if any, the row is for these values only
    becomes: str = ""  # nothing, where it can be dropped
    caveat: str = ""
    advice: str = ""  # what to change, where there is no exact equivalent


_OFF = ("false", "0", "f", "F", "False", "FALSE")
# 0.11 took the flags of `plan` on these too, where they did nothing.
_WITH_VARIABLES_AGAIN = "taint,providers,state mv,state rm,state pull,state push"
_WITHOUT_VARIABLES = "untaint,force-unlock,state list,state show," + ",".join(
    f"{group} {verb}"
    for group in ("workspace", "env")
    for verb in ("list", "new", "select", "delete")
)
# The first row that fits a flag is the one that counts.
REMOVALS = (
    Removal("plan,show", "-module-depth", "0.12"),
    Removal("plan,apply,destroy,refresh,import,validate", "-shadow", "0.12"),
    Removal("validate", "-check-variables", "0.12", values=_OFF),
    Removal("validate", "-check-variables", "0.12", advice="Only `plan` checks variables now."),
    Removal(f"validate,{_WITH_VARIABLES_AGAIN},{_WITHOUT_VARIABLES}", "-input", "0.12"),
    *(
        Removal(commands, name, "0.12", back=Since(again, tofu="1.8"))
        for commands, again in ((_WITH_VARIABLES_AGAIN, "1.15"), (_WITHOUT_VARIABLES, None))
        for name in VARIABLE_FLAGS
    ),
    Removal("output", "-module", "0.12", values=("",)),
    Removal("output", "-module", "0.12", advice="Pass the value up as a root module's output."),
    Removal("import", "-provider", "0.13", advice="Set `provider =` in the resource's block."),
    Removal("destroy", "-force", "0.15", becomes="-auto-approve"),
    Removal("init", "-get-plugins", "0.15", values=_OFF, caveat=" (init may download providers)"),
    Removal("init", "-get-plugins", "0.15"),
    Removal("init", "-verify-plugins", "0.15"),
    Removal("init", "-lock", "0.15", back=Since("1.0.10")),
    Removal("init", "-lock-timeout", "0.15", back=Since("1.0.10")),
    Removal("validate", "-var", "0.15", back=Since("1.15", tofu="1.8")),
    Removal("validate", "-var-file", "0.15", back=Since("1.15", tofu="1.8")),
    Removal("graph", "-type", "1.1", values=("validate", "eval"), becomes="-type=plan"),
    Removal("import", "-allow-missing-config", "1.3", advice="Write the resource's block first."),
)


def _removal(call: Call, given: Flag) -> Removal | None:
    for row in REMOVALS:
        named = row.name == given.name and call.invocation.command in row.commands.split(",")
        gone = call.binary.has(Since(row.gone)) and not call.binary.has(row.back)
        if named and gone and (not row.values or given.value in row.values):
            return row
    return None


def _without_backups(call: Call, invocation: Invocation) -> Invocation:
    """These were ignored on a remote backend, and from 1.1 on are an error there."""
    on_a_backend = invocation.command == "state mv" and not invocation.value("-state")
    if not (on_a_backend and call.binary.has(REJECTS_UNUSED_BACKUP_FLAGS)):
        return invocation
    remote = backend.in_use(call).type != "local"
    return invocation.without("-backup", "-backup-out") if remote else invocation


def rewrite(call: Call) -> Rewrite | None:
    flags, said = [], []
    for given in call.invocation.flags:
        row = _removal(call, given)
        if not row or row.advice:
            flags.append(given)
        elif row.becomes:
            name, equals, value = row.becomes.partition("=")
            flags.append(flag(name, value if equals else given.value))
            said.append(f"changed {given.name} to {row.becomes}")
        else:
            said.append(f"dropped {given.name}{row.caveat}")
    kept = call.invocation._replace(flags=tuple(flags))
    if (new := _without_backups(call, kept)) != kept:
        said.append("dropped -backup, which a remote backend never used")
    reason = f"{call.binary} would reject this; {', '.join(dict.fromkeys(said))}"
    return Rewrite(call.with_invocation(new), reason) if said else None


def refuse(call: Call) -> None:
    for given in call.invocation.flags:
        if (row := _removal(call, given)) and row.advice:
            raise Refusal(
                ID,
                f"{call.binary} has no {given.name}, and nothing does exactly the same. "
                f"{row.advice} Then remove the flag.",
            )


def _commands() -> dict[str, tuple[str, ...]]:
    flags = {"state mv": {"-backup", "-backup-out"}}
    for row in REMOVALS:
        for command in row.commands.split(","):
            flags.setdefault(command, set()).add(row.name)
    return {command: tuple(sorted(names)) for command, names in flags.items()}


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Drops or renames the flags that this release no longer has, where that is exact.",
    report="https://github.com/gruntwork-io/terragrunt/pull/1618",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=_commands(),
    rewrite=rewrite,
    refuse=refuse,
)
