"""Errors whose obvious cure does harm, or whose cause is not in their text.

Nothing here is automated: tfshim never unlocks, weakens a checksum or skips a signature.
"""

from tfshim.fixes import EVERY_RELEASE, Fix, again, in_errors
from tfshim.invocation import glance
from tfshim.terraform.binary import TERRAFORM, release
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

_WITH_NEW_KEY = ("0.11.15", "0.12.31", "0.13.7", "0.14.11", "0.15.1")
# Each row: the error, the Terraform releases it is for (all, if none), advice, and a command.
ROWS = (
    *(
        (
            r"openpgp: signature made by unknown entity",
            (patched.rpartition(".")[0], patched),
            f"this release lacks HashiCorp's current signing key. Run `tfshim pin {patched}`.",
            "",
        )
        for patched in _WITH_NEW_KEY
    ),
    (
        r"openpgp: key expired",
        ("1.6.0", "1.6.1"),
        "only 1.6.0 rejects providers whose signing key has expired. Run `tfshim pin 1.6.6`.",
        "",
    ),
    (
        r"Lock Info: ID: ([\w:.-]+) Path:",
        (),
        "another run holds the lock; wait for it with -lock-timeout=5m. If that run is surely "
        "dead, check for objects that it made and did not record, then run `{command}`.",
        "force-unlock {0}",
    ),
    (
        r"match any of the checksums (previously )?recorded",
        (),
        "this provider package is not the one in the lock file. If you trust where it came from, "
        "record it with `{command}`; `init -upgrade` does not help.",
        "providers lock",
    ),
    (
        r"Provider configuration not present(?!.*/-/)",
        (),
        "objects in state need a provider block that is gone. Put the block back, apply to "
        "destroy them, then remove it. To see which: `{command}`.",
        "providers",
    ),
    (
        r"Resource instance managed by newer provider version",
        (),
        "a newer provider wrote this state. Raise the provider's version constraint and run "
        "`{command}`; never lower schema_version by hand.",
        "init -upgrade",
    ),
    (
        r"state data in S3 does not have the expected content",
        (),
        "the state in S3 was changed or deleted outside Terraform. Restore it from the bucket's "
        "versions or `tfshim history`; deleting the digest can plan everything as new.",
        "",
    ),
    (
        r"Error: Backend configuration changed",
        (),
        "to use the state that is at the new place, add -reconfigure to this init. To carry the "
        "old state there, add -migrate-state. Never -force-copy: it overwrites.",
        "",
    ),
    (
        r"Can't change variable when applying a saved plan",
        ("1.10.0", "1.10.2"),
        "this release says so even when nothing changed. Run `tfshim pin 1.10.5`, and plan again.",
        "",
    ),
    (
        r'"role_arn" is not expected',
        ("1.10", "99"),
        "the s3 backend takes `assume_role = {{ role_arn = … }}` now. Change it, then run "
        "`{command}`.",
        "init -reconfigure",
    ),
    (
        r"(registry\.opentofu\.\w+/([\w-]+/[\w-]+))",
        ("0", "99"),
        "OpenTofu wrote this state. Use `tofu`, or go back for good with `{command}`.",
        "state replace-provider {0} {1}",
    ),
    (
        r"Invalid resource name.*resource \"\S+\" \"\d|invalid dependency reference",
        (),
        "names may not start with a digit from 0.12 on. Run `tfshim pin 0.11.15`, rename it "
        "there with `state mv`, and upgrade again.",
        "",
    ),
    (
        r"hashicorp/template \S+ does not have a package available",
        (),
        "the template provider was never built for this platform. Replace its data sources with "
        "templatefile(), then run `{command}`.",
        "init",
    ),
    (
        r"was not found in any of the search locations",
        (),
        "the plugin directory must have it under HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/; a flat "
        "one worked only up to 0.12. To fill one: `{command}`.",
        "providers mirror DIR",
    ),
)


def explain(call: Call, result: Result) -> str | None:
    version = release(call.binary.version)
    if in_errors(result, r"/-/\w|resource temporarily unavailable"):
        return None  # a legacy address has its own fix; a local lock dies with its process
    for pattern, span, advice, command in ROWS if result.status else ():
        within = not span or (
            call.binary.product == TERRAFORM and release(span[0]) <= version < release(span[1])
        )
        if within and (found := in_errors(result, pattern)):
            words = command.format(*found.groups()).split()
            return advice.format(command=again(call, *words))
    return None


FIX = Fix(
    id="known-errors",
    summary="Explains errors about locks, checksums, signing keys, backends and providers.",
    report="",
    versions=EVERY_RELEASE,
    commands=("init", "plan", *glance.WRITING),
    order=80,
    explain=explain,
)
