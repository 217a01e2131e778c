"""Releases up to 0.13 refuse a state that any newer one has written, even by a patch.

So one run with a newer binary locks everyone else out, for good. Only a local file shows its
stamp: `state pull` puts the puller's own version there.
"""

from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.invocation import glance
from tfshim.terraform import backend
from tfshim.terraform.call import Call

ID = "state-stamp"


def refuse(call: Call) -> None:
    if call.invocation.enabled("-dry-run") or not (stamp := backend.stamp_at_risk(call)):
        return
    from tfshim.guard import approval

    reason = (
        f"Terraform {stamp.writer} wrote {stamp.path}. Once {call.binary} writes it, "
        f"{stamp.writer} cannot read it. To stay, run `tfshim pin {stamp.writer}`."
    )
    approval.demand(call, ID, reason, [stamp.lineage, stamp.writer, call.binary.version])


FIX = Fix(
    id=ID,
    summary="Refuses a newer binary's first write to a local state of 0.13 or older.",
    report="https://github.com/hashicorp/terraform/issues/23290",
    versions=EVERY_RELEASE,
    commands=glance.WRITING,
    order=42,
    refuse=refuse,
)
