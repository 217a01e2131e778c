"""A plan from one workspace is applied in another, if neither has a state or both share a lineage.

The one environment then gets the names and sizes of the other.
"""

from tfshim.fixes import REFUSALS, WRONG_RESULT, Call, Fix, for_pasting, on
from tfshim.guard import approval
from tfshim.plans import planfile

ID = "plan-workspace"


def refuse(call: Call) -> None:
    made = planfile.summary(call.saved_plan)
    if made and made.workspace != call.workspace:
        select = for_pasting(call, "workspace", "select", made.workspace)
        way = "Correct TF_WORKSPACE" if call.getenv("TF_WORKSPACE") else f"Run `{select}`"
        reason = (
            f"this plan was made in the workspace {made.workspace}, and would be applied in "
            f"{call.workspace}. {way}, or plan again."
        )
        approval.demand(call, ID, reason, [planfile.digest(call.saved_plan)])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses to apply a saved plan in another workspace than its own.",
    report="https://github.com/hashicorp/terraform/issues/37954",
    versions={"terraform": ">=0.12,<1.15", "tofu": ""},
    commands=on("apply"),
    # With -state the file is named, and the workspace chooses nothing.
    when=lambda call: call.saved_plan and not call.invocation.value("-state"),
    refuse=refuse,
    harm=WRONG_RESULT,
)
