"""Flags that a release dropped or renamed, and that old scripts still pass."""

from typing import NamedTuple

from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, Fix, Rewrite
from tfshim.invocation.parse import Flag, Invocation, flag
from tfshim.terraform.call import Call

ID = "removed-flags"


class Removal(NamedTuple):
    commands: str
    name: str
    since: str
    until: tuple[str, str] | None = None  # the Terraform and OpenTofu releases that have it again
    values: tuple[str, ...] = ()  # if any, the row is for these values only
    becomes: str = ""  # nothing, where it can be dropped
    caveat: str = ""
    instead: str = ""  # what to change, where there is no exact equivalent


_OFF = ("false", "0", "f", "F", "False", "FALSE")
# The first row that fits a flag is the one that counts.
REMOVALS = (
    Removal("plan show", "-module-depth", "0.12"),
    Removal("plan apply destroy refresh import validate", "-shadow", "0.12"),
    Removal("validate", "-check-variables", "0.12", values=_OFF),
    Removal("validate", "-check-variables", "0.12", instead="Only `plan` checks variables now."),
    Removal("output", "-module", "0.12", values=("",)),
    Removal("output", "-module", "0.12", instead="Pass the value up as a root module's output."),
    Removal("import", "-provider", "0.13", instead="Set `provider =` in the resource's block."),
    Removal("destroy", "-force", "0.15", becomes="-auto-approve"),
    Removal("init", "-get-plugins", "0.15", values=_OFF, caveat=" (init may download providers)"),
    Removal("init", "-get-plugins", "0.15"),
    Removal("init", "-verify-plugins", "0.15"),
    Removal("init", "-lock", "0.15", until=("1.0.10", "0")),
    Removal("init", "-lock-timeout", "0.15", until=("1.0.10", "0")),
    Removal("validate", "-var", "0.15", until=("1.15", "1.8")),
    Removal("validate", "-var-file", "0.15", until=("1.15", "1.8")),
    Removal("graph", "-type", "1.1", values=("validate", "eval"), becomes="-type=plan"),
    Removal("import", "-allow-missing-config", "1.3", instead="Write the resource's block first."),
)


def _removal(call: Call, given: Flag) -> Removal | None:
    for row in REMOVALS:
        named = row.name == given.name and call.invocation.command in row.commands.split()
        gone = call.binary.since(row.since) and not (row.until and call.binary.since(*row.until))
        if named and gone and (not row.values or given.value in row.values):
            return row
    return None


def _without_backups(call: Call, invocation: Invocation) -> Invocation:
    """These were ignored on a remote backend, and from 1.1 on are an error there."""
    if (
        invocation.command != "state mv"
        or invocation.value("-state")
        or not call.binary.since("1.1")
    ):
        return invocation
    from tfshim.terraform import backend

    remote = backend.in_use(call).type != "local"
    return invocation.without("-backup", "-backup-out") if remote else invocation


def rewrite(call: Call) -> Rewrite | None:
    flags, said = [], []
    for given in call.invocation.flags:
        row = _removal(call, given)
        if not row or row.instead:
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
    reason = f"{call.binary} rejects this as it is; {', '.join(dict.fromkeys(said))}"
    return Rewrite(call.instead(new), reason) if said else None


def refuse(call: Call) -> None:
    for given in call.invocation.flags:
        if (row := _removal(call, given)) and row.instead:
            raise Refusal(
                ID,
                f"{call.binary} has no {given.name}, and nothing does exactly the same. "
                f"{row.instead} Then remove the flag.",
            )


FIX = Fix(
    id=ID,
    summary="Drops or renames the flags that this release no longer has, where that is exact.",
    report="https://github.com/gruntwork-io/terragrunt/pull/1618",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=("state mv", *dict.fromkeys(c for row in REMOVALS for c in row.commands.split())),
    marks=("-backup", "-backup-out", *dict.fromkeys(row.name for row in REMOVALS)),
    order=15,
    rewrite=rewrite,
    refuse=refuse,
)
