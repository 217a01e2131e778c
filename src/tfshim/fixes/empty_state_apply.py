"""1.1.0 and 1.1.1 can fail to start an apply, report success, and save an empty state."""

from tfshim.fixes import Fix
from tfshim.terraform.call import Call

ID = "empty-state-apply"


def refuse(call: Call) -> None:
    from tfshim.guard import approval

    reason = f"{call.binary} can save an empty state and report success. Run `tfshim pin 1.1.9`."
    approval.demand(call, ID, reason, [call.binary.version])


FIX = Fix(
    id=ID,
    summary="Refuses to apply with a release that can wipe the state.",
    report="https://github.com/hashicorp/terraform/issues/30199",
    versions={"terraform": ">=1.1.0,<1.1.2"},
    commands=("apply", "destroy"),
    tested="source",
    refuse=refuse,
)
