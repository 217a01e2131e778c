"""Errors that are only explained: one row each.

Nothing here is automated: tfshim never unlocks, weakens a checksum or skips a signature.
"""

import functools
import re
from collections.abc import Callable

from tfshim import prescan
from tfshim.binary import TERRAFORM, last_patch, terraform
from tfshim.capabilities import HCL2
from tfshim.configuration import backend
from tfshim.fixes import EVERY_RELEASE, HINTS, ISSUES, Fix, covers, for_pasting, on
from tfshim.output.result import Result
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, stores
from tfshim.upgrade import upgrade_command


class Hint(NamedTuple):
    versions: dict[str, str]
    trigger: str  # searched for in the errors; with none, every such command gets the advice
    # One line. {patched} is this release's last patch, {upgrade} the command that ports to this
    # release, and {command} the next field.
    advice: str
    command: str = ""  # Terraform's arguments
    report: str = ""
    id: str = "known-errors"  # of rows with one id, the first that fits is the one that is shown
    when: Callable[[Call, re.Match[str]], object] = lambda *_: True  # what else has to hold
    on: tuple[str, ...] = ("init", "plan", *prescan.WRITING)


def _is_in_an_old_state(call: Call, found: re.Match[str]) -> bool:
    state = stores.source(call).read().state if backend.in_use(call).type == "local" else None
    keys = (key for _, _, key, _ in compare.legacy_entries(state, "resources")) if state else ()
    return any(key.split(".")[:2] == [*found.groups()] for key in keys)


def _shares_a_cache(call: Call, _: object = None) -> str:
    return call.getenv("TF_PLUGIN_CACHE_DIR")


def _is_from_0_11(call: Call, _: re.Match[str]) -> bool:
    """In a newer configuration the same error is an ordinary slip."""
    header = backend.local_header(call)
    return call.settings.scripts_predate(HCL2) or terraform(header.writer if header else "").lacks(
        HCL2
    )


_BEFORE_THE_NEW_KEY = ">=0.11,<0.11.15 or >=0.12,<0.12.31 or >=0.13,<0.13.7 or >=0.14,<0.14.11"
_PORT = "Run `{upgrade}`, which ports the configuration."
_OLD_SYNTAX = Hint(
    EVERY_RELEASE | {TERRAFORM: ">=0.12"},
    r'Invalid quoted type constraints|"(?:list|map)" function was deprecated',
    "this syntax is from 0.12 or before. " + _PORT,
    id="old-syntax",
    on=("init", "get", "validate", "plan", *prescan.WRITING),
)
_CACHE_RACE = Hint(
    EVERY_RELEASE | {TERRAFORM: ">=0.13"},
    "text file busy",
    "another job may be writing to the same plugin cache. Give each job its own "
    "TF_PLUGIN_CACHE_DIR, or commit .terraform.lock.hcl. Then run `{command}`.",
    "init",
    report=ISSUES + "31964",
    id="plugin-cache-race",
)
ROWS = (
    Hint(
        {TERRAFORM: _BEFORE_THE_NEW_KEY + " or ==0.15.0"},
        r"openpgp: signature made by unknown entity|Error verifying GPG signature for provider",
        "this release lacks HashiCorp's current signing key. Run `tfshim pin {patched}`.",
    ),
    Hint(
        {TERRAFORM: "==1.6.0"},
        r"openpgp: key expired",
        "only 1.6.0 rejects providers whose signing key has expired. Run `tfshim pin 1.6.6`.",
    ),
    Hint(
        EVERY_RELEASE,
        r"match any of the checksums (previously )?recorded",
        "this provider package is not the one in the lock file. If you trust where it came from, "
        "record it with `{command}`; `init -upgrade` does not help.",
        "providers lock",
        when=lambda call, found: (
            not ("the cached package" in found.string and _shares_a_cache(call))
        ),
    ),
    Hint(
        EVERY_RELEASE,
        r"Resource instance managed by newer provider version",
        "a newer provider wrote this state. Raise the provider's version constraint and run "
        "`{command}`; never lower schema_version by hand.",
        "init -upgrade",
    ),
    Hint(
        EVERY_RELEASE,
        r"state data in S3 does not have the expected content",
        "the state in S3 was changed or deleted outside Terraform. Put its last version back in "
        "the bucket; deleting the digest can plan everything as new.",
    ),
    Hint(
        EVERY_RELEASE,
        r"Error: Backend configuration changed",
        "to use the state that is at the new place, add -reconfigure to this init. To carry the "
        "old state there, add -migrate-state. Never -force-copy: it overwrites.",
    ),
    Hint(
        {TERRAFORM: ">=1.10.0,<1.10.2"},
        r"Can't change variable when applying a saved plan",
        "this release can say so though nothing changed. If nothing did, run `tfshim pin 1.10.5`, "
        "and plan again.",
    ),
    Hint(
        {TERRAFORM: ">=1.10"},
        r'"role_arn" is not expected',
        "the s3 backend takes `assume_role = {{ role_arn = … }}` now. Change it, then run "
        "`{command}`.",
        "init -reconfigure",
    ),
    Hint(
        EVERY_RELEASE,
        r"Invalid resource name.*?resource \"(\S+)\" \"(\d[\w-]*)\"",
        "0.11 made this resource, and from 0.12 on a name may not start with a digit. Run "
        "`tfshim pin 0.11.15`, rename it there with `state mv`, and upgrade again.",
        when=_is_in_an_old_state,
    ),
    Hint(
        EVERY_RELEASE,
        r"hashicorp/template \S+ does not have a package available",
        "the template provider was never built for this platform. Replace its data sources with "
        "templatefile(), then run `{command}`.",
        "init",
    ),
    Hint(
        {TERRAFORM: ">=1.3.0,<1.3.10 or >=1.4.0,<1.4.7 or >=1.5.0,<1.5.7"},
        "unsupported checkable object kind",
        "a newer release wrote this state, and this one cannot read it; no lock is at fault. "
        "Run `tfshim pin {patched}`.",
        report=ISSUES + "34114",
        id="checkable-kind",
    ),
    _CACHE_RACE,
    _CACHE_RACE._replace(trigger="the cached package for", when=_shares_a_cache),
    _OLD_SYNTAX,
    _OLD_SYNTAX._replace(
        trigger=r"Argument or block definition required on \S+\.tfvars line 1: 1: \{",
        advice="from 0.12 on, a variable file in JSON has to end in .tfvars.json. Rename it.",
    ),
    _OLD_SYNTAX._replace(
        trigger=r"Did you mean to define (?:argument|a block)|Unexpected \S+ block|Invalid argument"
        r" name|Incorrect attribute value type|Missing resource instance key|Invalid (?:block|"
        r"single-argument block) definition",
        when=_is_from_0_11,
    ),
    Hint(
        EVERY_RELEASE | {TERRAFORM: ">=0.13"},
        "",
        "only 0.12 has this command. " + _PORT,
        id="old-upgrade-command",
        on=("0.12upgrade",),
    ),
    Hint(
        EVERY_RELEASE | {TERRAFORM: ">=0.9"},
        "",
        "0.9 removed `remote config`. Declare a `backend` block of the same type, and pass the "
        "same -backend-config flags to `{command}`.",
        "init",
        id="remote-config",
        on=("remote",),
    ),
)
# An id with one row needs no entry here: its advice is its summary.
_SUMMARIES = {
    "known-errors": "Explains errors about checksums, signing keys, backends and providers.",
    "checkable-kind": 'Explains "unsupported checkable object kind".',
    "plugin-cache-race": "Explains the errors of jobs that share a plugin cache.",
    "old-syntax": "Points to `tfshim upgrade` when the configuration's syntax is too old.",
    "old-upgrade-command": "Says what has taken the place of `0.12upgrade`.",
    "remote-config": "Says what has taken the place of `remote config`.",
}


def _explain(rows: list[Hint], call: Call, result: Result) -> str | None:
    for row in rows:
        found = result.search(row.trigger) if row.trigger else re.match("", "")
        if found and covers(row.versions, call.binary) and row.when(call, found):
            return row.advice.format(
                command=for_pasting(call, *row.command.split()),
                patched=last_patch(call.binary.version),
                upgrade=upgrade_command(call.binary),
            )
    return None


def _fix(fix_id: str) -> Fix:
    rows = [row for row in ROWS if row.id == fix_id]
    versions = {}
    for product in dict.fromkeys(name for row in rows for name in row.versions):
        spans = dict.fromkeys(row.versions[product] for row in rows if product in row.versions)
        versions[product] = "" if "" in spans else " or ".join(spans)
    said = (
        r.advice.format(
            command=f"terraform {r.command}", patched="VERSION", upgrade="tfshim upgrade VERSION"
        )
        for r in rows
    )
    lines = list(dict.fromkeys(line[0].upper() + line[1:] for line in said))
    return Fix(
        id=fix_id,
        kind=HINTS,
        summary=_SUMMARIES.get(fix_id, lines[0]),
        fault="\n".join(f"- {line}" for line in lines),
        report=rows[0].report,
        versions=versions,
        commands=on(*rows[0].on),
        explain=functools.partial(_explain, rows),
        only_on_failure=bool(rows[0].trigger),
        tested="source" if fix_id in (_CACHE_RACE.id, "known-errors") else "live",
    )


FIXES = {fix_id: _fix(fix_id) for fix_id in dict.fromkeys(row.id for row in ROWS)}
