"""With several -replace flags, `replace_triggered_by` misses some instances, and for good.

The instances are planned side by side, and write over each other in a list that they share.
"""

from tfshim.configuration import backend, features
from tfshim.fixes import ARGUMENTS, WRONG_RESULT, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import flag

NEEDS = ("argument:lifecycle/replace_triggered_by",)
# The list is shared only while it has room to spare, and Go doubles its room.
_FULL = (0, 1, 2, 4, 8)


def rewrite(call: Call) -> Rewrite | None:
    invocation = call.invocation
    safe = len(invocation.values("-replace")) in _FULL or invocation.value("-parallelism") == "1"
    if safe or call.saved_plan:
        return None
    if not features.Features(call).meet(NEEDS):
        return None
    danger = "with this many -replace flags, `replace_triggered_by` can miss instances"
    if backend.runs_remotely(call):  # a remote run takes no -parallelism
        return Rewrite(call, f"{danger}. Give one -replace at a time")
    serial = invocation.without("-parallelism").adding(flag("-parallelism", "1"))
    return rewritten(call, serial, f"{danger}; using -parallelism=1")


FIX = Fix(
    id="replace-race",
    kind=ARGUMENTS,
    summary="Plans serially where -replace would make `replace_triggered_by` miss instances.",
    report="https://github.com/hashicorp/terraform/issues/37831",
    versions={"terraform": ">=1.2,<1.14.1", "tofu": ""},
    commands=on("plan", "apply", only_with=("-replace",)),
    rewrite=rewrite,
    harm=WRONG_RESULT,
    needs=NEEDS,
)
