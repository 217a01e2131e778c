"""Releases up to 0.13 refuse a state that any newer one has written, even by a patch.

So one run with a newer binary locks everyone else out, for good. Only a local file shows its
stamp: `state pull` puts the puller's own version there.
"""

from tfshim import prescan
from tfshim.binary import terraform
from tfshim.capabilities import PROVIDER_SOURCES
from tfshim.configuration import backend
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Finding, Fix, on
from tfshim.guard import approval
from tfshim.state import document
from tfshim.upgrade import upgrade_command

ID = "state-stamp"


def _at_risk(call: Call, found: "backend.Header") -> Finding:
    return Finding(
        f"Terraform {found.writer} wrote {found.path}. Once {call.binary} writes it, "
        f"{found.writer} cannot read it",
        f"To stay, run `tfshim pin {found.writer}`. To move on, run "
        f"`{upgrade_command(call.binary)}`.",
    )


def refuse(call: Call) -> None:
    if call.invocation.enabled("-dry-run") or not (found := backend.stamp_at_risk(call)):
        return
    reason = "{0.problem}. {0.advice}".format(_at_risk(call, found))
    approval.demand(call, ID, reason, [found.lineage, found.writer, call.binary.version])


def examine(call: Call, _: "document.State") -> list[Finding]:
    """Where the providers' addresses are the old ones too, their finding says the same."""
    found = backend.stamp_at_risk(call)
    if not found or terraform(found.writer).has(PROVIDER_SOURCES) != call.binary.has(
        PROVIDER_SOURCES
    ):
        return []
    return [_at_risk(call, found)]


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses a newer binary's first write to a local state of 0.13 or older.",
    report="https://github.com/hashicorp/terraform/issues/23290",
    versions=EVERY_RELEASE,
    commands=on(*prescan.WRITING),
    refuse=refuse,
    examine=examine,
)
