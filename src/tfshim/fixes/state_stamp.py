"""Releases up to 0.13 refuse a state that any newer one has written, even by a patch.

So one run with a newer binary locks everyone else out, for good. Only a local file shows its
stamp: `state pull` puts the puller's own version there.
"""

from tfshim import prescan
from tfshim.configuration import backend
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Fix, on
from tfshim.guard import approval

ID = "state-stamp"


def refuse(call: Call) -> None:
    if call.invocation.enabled("-dry-run") or not (found := backend.stamp_at_risk(call)):
        return
    reason = (
        f"Terraform {found.writer} wrote {found.path}. Once {call.binary} writes it, "
        f"{found.writer} cannot read it. To stay, run `tfshim pin {found.writer}`."
    )
    approval.demand(call, ID, reason, [found.lineage, found.writer, call.binary.version])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses a newer binary's first write to a local state of 0.13 or older.",
    report="https://github.com/hashicorp/terraform/issues/23290",
    versions=EVERY_RELEASE,
    commands=on(*prescan.WRITING),
    refuse=refuse,
)
