"""A plan made with `-state=X` does not remember X.

Applied without it, releases up to 0.13 write ./terraform.tfstate and exit 0; later ones fail.
"""

import os

from tfshim import cache
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, Fix, Rewrite, Run, rewritten
from tfshim.invocation.parse import flag
from tfshim.terraform import backend
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def _key(call: Call, plan: str) -> str:
    return f"state of\0{os.path.realpath(plan)}\0{call.workspace}"


def recover(call: Call, run: Run) -> Result:
    """After `plan -state=X -out=P`, remember X for as long as P is unchanged."""
    result, inputs = run(call), cache.Inputs()
    if result.status in (0, 2) and inputs.exists(plan := call.path(call.invocation.value("-out"))):
        stamp = backend.local_stamp(call)  # 0.11 does not always heed the flag
        cache.remember(
            call.settings.cache_directory(), _key(call, plan), inputs, stamp and stamp.path
        )
    return result


def _planned_from(call: Call) -> str:
    from tfshim.terraform import planfile

    usual = backend.local_stamp(call)
    if usual is None:
        return ""
    remembered = cache.recall(call.settings.cache_directory(), _key(call, call.saved_plan))
    if isinstance(remembered, str):
        return remembered if remembered != usual.path else ""
    try:
        planned = planfile.stamp(call.saved_plan)
    except ShimError:
        return ""
    if planned.lineage in ("", usual.lineage):
        return ""
    # A plan from another workspace or backend is Terraform's to refuse, whatever file it matches.
    made = planfile.summary(call.saved_plan)
    if not made or (made.backend, made.workspace) != ("local", call.workspace):
        return ""
    named = call.invocation.values("-state-out")[-1:] or cache.listing(
        call.directory, (".tfstate",)
    )
    stamps = [backend.stamp(call.path(name)) for name in named]
    same = [s.path for s in stamps if (s.lineage, s.serial) == (planned.lineage, planned.serial)]
    return same[0] if len(same) == 1 else ""


def rewrite(call: Call) -> Rewrite | None:
    name = "-state" if call.binary.since("0.12") else "-state-out"
    if (
        not call.saved_plan
        or call.invocation.only("-state", name)
        or not (path := _planned_from(call))
    ):
        return None
    reason = f"the plan was made from {path}; added {name}"
    return rewritten(call, call.invocation.adding(flag(name, path)), reason)


FIX = Fix(
    id="saved-plan-state",
    summary="Applies a saved plan to the `-state` file that it was made from.",
    report="https://github.com/hashicorp/terraform/issues/21785",
    versions=EVERY_RELEASE,
    commands=("plan", "apply"),
    marks=("-state", "apply"),
    order=39,
    rewrite=rewrite,
    when=lambda call: call.invocation.value("-out") and call.invocation.value("-state"),
    recover=recover,
)
