"""1.1.0 and 1.1.1 can fail to start an apply, report success, and save an empty state."""

from tfshim import binary
from tfshim.fixes import REFUSALS, Call, Fix, on
from tfshim.guard import approval

ID = "empty-state-apply"


def refuse(call: Call) -> None:
    fixed = binary.last_patch(call.binary.version)
    reason = f"{call.binary} can save an empty state and report success. Run `tfshim pin {fixed}`."
    approval.demand(call, ID, reason, [call.binary.version])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses to apply with a release that can wipe the state.",
    report="https://github.com/hashicorp/terraform/issues/30199",
    versions={"terraform": ">=1.1.0,<1.1.2"},
    commands=on("apply", "destroy"),
    tested="source",
    refuse=refuse,
)
