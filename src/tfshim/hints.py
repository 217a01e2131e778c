"""Errors that are only explained, and faults that are only reported: one row each.

Nothing here is automated: tfshim never unlocks, weakens a checksum or skips a signature.
"""

import functools
from typing import NamedTuple

from tfshim import prescan
from tfshim.binary import TERRAFORM, last_patch
from tfshim.fixes import EVERY_RELEASE, HINTS, Fix, covers, for_pasting, on
from tfshim.output.result import Result
from tfshim.process.call import Call


class Hint(NamedTuple):
    versions: dict[str, str]
    trigger: str  # searched for in the errors; with none, only `doctor` and `fixes` show the row
    advice: str  # one line; {patched} is this release's last patch, and {command} the next field
    command: str = ""  # Terraform's arguments, where {0} and {1} stand for the trigger's groups
    report: str = ""
    id: str = "known-errors"  # of rows with one id, the first that fits is the one that is shown
    variable: str = ""  # if any, the row counts only while this is set


_ISSUES = "https://github.com/hashicorp/terraform/issues/"
_BEFORE_THE_NEW_KEY = ">=0.11,<0.11.15 or >=0.12,<0.12.31 or >=0.13,<0.13.7 or >=0.14,<0.14.11"
# A legacy address has a fix of its own, and the lock on a local file dies with its process.
_NOT_LEGACY, _NOT_LOCAL = r"^(?!.*/-/\w).*?", r"^(?!.*resource temporarily unavailable).*?"
_CACHE_RACE = Hint(
    EVERY_RELEASE | {TERRAFORM: ">=0.13"},
    "text file busy",
    "another job may be writing to the same plugin cache. Give each job its own "
    "TF_PLUGIN_CACHE_DIR, or commit .terraform.lock.hcl. Then run `{command}`.",
    "init",
    report=_ISSUES + "31964",
    id="plugin-cache-race",
)
ROWS = (
    Hint(
        {TERRAFORM: _BEFORE_THE_NEW_KEY + " or ==0.15.0"},
        r"openpgp: signature made by unknown entity",
        "this release lacks HashiCorp's current signing key. Run `tfshim pin {patched}`.",
    ),
    Hint(
        {TERRAFORM: "==1.6.0"},
        r"openpgp: key expired",
        "only 1.6.0 rejects providers whose signing key has expired. Run `tfshim pin 1.6.6`.",
    ),
    Hint(
        EVERY_RELEASE,
        _NOT_LOCAL + r"Lock Info: ID: ([\w:.-]+) Path:",
        "another run holds the lock; wait for it with -lock-timeout=5m. If that run is surely "
        "dead, check for objects that it made and did not record, then run `{command}`.",
        "force-unlock {0}",
    ),
    Hint(
        EVERY_RELEASE,
        r"match any of the checksums (previously )?recorded",
        "this provider package is not the one in the lock file. If you trust where it came from, "
        "record it with `{command}`; `init -upgrade` does not help.",
        "providers lock",
    ),
    Hint(
        EVERY_RELEASE,
        _NOT_LEGACY + r"Provider configuration not present",
        "objects in state need a provider block that is gone. Put the block back, apply to "
        "destroy them, then remove it. To see which: `{command}`.",
        "providers",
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
        "the state in S3 was changed or deleted outside Terraform. Restore it from the bucket's "
        "versions or `tfshim history`; deleting the digest can plan everything as new.",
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
        "this release says so even when nothing changed. Run `tfshim pin 1.10.5`, and plan again.",
    ),
    Hint(
        {TERRAFORM: ">=1.10"},
        r'"role_arn" is not expected',
        "the s3 backend takes `assume_role = {{ role_arn = … }}` now. Change it, then run "
        "`{command}`.",
        "init -reconfigure",
    ),
    Hint(
        {TERRAFORM: ""},
        _NOT_LEGACY + r"(registry\.opentofu\.\w+/([\w-]+/[\w-]+))",
        "OpenTofu wrote this state. Use `tofu`, or go back for good with `{command}`.",
        "state replace-provider {0} {1}",
    ),
    Hint(
        EVERY_RELEASE,
        r"Invalid resource name.*resource \"\S+\" \"\d|invalid dependency reference",
        "names may not start with a digit from 0.12 on. Run `tfshim pin 0.11.15`, rename it "
        "there with `state mv`, and upgrade again.",
    ),
    Hint(
        EVERY_RELEASE,
        r"hashicorp/template \S+ does not have a package available",
        "the template provider was never built for this platform. Replace its data sources with "
        "templatefile(), then run `{command}`.",
        "init",
    ),
    Hint(
        EVERY_RELEASE,
        _NOT_LEGACY + r"was not found in any of the search locations",
        "the plugin directory must have it under HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/; a flat "
        "one worked only up to 0.12. To fill one: `{command}`.",
        "providers mirror DIR",
    ),
    Hint(
        {TERRAFORM: ">=1.3.0,<1.3.10 or >=1.4.0,<1.4.7 or >=1.5.0,<1.5.7"},
        "unsupported checkable object kind",
        "a newer release wrote this state, and this one cannot read it; no lock is at fault. "
        "Run `tfshim pin {patched}`.",
        report=_ISSUES + "34114",
        id="checkable-kind",
    ),
    _CACHE_RACE,
    _CACHE_RACE._replace(trigger="the cached package for", variable="TF_PLUGIN_CACHE_DIR"),
)
# An id with one row needs no entry here: its advice is its summary.
_SUMMARIES = {
    "known-errors": "Explains errors about locks, checksums, signing keys, backends and providers.",
    "checkable-kind": 'Explains "unsupported checkable object kind".',
    "plugin-cache-race": "Explains the errors of jobs that share a plugin cache.",
}
_TESTED_LIVE = ("known-errors", "checkable-kind")


def _explain(rows: list[Hint], call: Call, result: Result) -> str | None:
    for row in rows:
        possible = row.trigger and (not row.variable or call.getenv(row.variable))
        found = possible and result.search(row.trigger)
        if found and covers(row.versions, call.binary):
            words = row.command.format(*found.groups()).split()
            patched = last_patch(call.binary.version)
            return row.advice.format(command=for_pasting(call, *words), patched=patched)
    return None


def _fix(fix_id: str) -> Fix:
    rows = [row for row in ROWS if row.id == fix_id]
    versions = {}
    for product in dict.fromkeys(name for row in rows for name in row.versions):
        spans = dict.fromkeys(row.versions[product] for row in rows if product in row.versions)
        versions[product] = "" if "" in spans else " or ".join(spans)
    commands = ("terraform " + row.command.format("…", "…") for row in rows)
    said = (r.advice.format(command=c, patched="…") for r, c in zip(rows, commands, strict=True))
    lines = list(dict.fromkeys(line[0].upper() + line[1:] for line in said))
    triggered = any(row.trigger for row in rows)
    return Fix(
        id=fix_id,
        kind=HINTS,
        summary=_SUMMARIES.get(fix_id, lines[0]),
        fault="\n".join(f"- {line}" for line in lines),
        report=rows[0].report,
        versions=versions,
        commands=on("init", "plan", *prescan.WRITING) if triggered else {},
        explain=functools.partial(_explain, rows),
        tested="live" if fix_id in _TESTED_LIVE else "source",
    )


FIXES = {fix_id: _fix(fix_id) for fix_id in dict.fromkeys(row.id for row in ROWS)}
