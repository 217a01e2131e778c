"""A plan that was saved when there was no state never goes stale.

Applied again, it creates everything again and forgets the objects of the first run.
"""

from tfshim.fixes import REFUSALS, Call, Fix, on
from tfshim.guard import approval
from tfshim.plans import planfile
from tfshim.state import compare, stores

ID = "first-plan-twice"


def state_since(call: Call) -> str:
    """The identity of the state, if it has appeared since the saved plan was made."""
    if not planfile.is_first(call.saved_plan):
        return ""
    state = stores.source(call).read().state
    return compare.identity(state) if any(state.objects()) else ""


def refuse(call: Call) -> None:
    if identity := state_since(call):
        reason = (
            "this plan was made when there was no state, and there is one now. Applying it "
            "would create everything again and forget what exists. Plan again."
        )
        approval.demand(call, ID, reason, [identity])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses to apply a first plan over the state that has appeared since.",
    report="https://github.com/hashicorp/terraform/issues/24078",
    versions={"terraform": ">=0.12,<1.3.8"},
    commands=on("apply"),
    when=lambda call: call.saved_plan,
    refuse=refuse,
)
