"""A plan made with `-state=X` does not remember X.

Applied without it, releases up to 0.13 write ./terraform.tfstate and exit 0; later ones fail.
"""

import os

from tfshim import cache
from tfshim.capabilities import STATE_FLAG_BEATS_THE_BACKEND
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Result, Rewrite, Run, on, rewritten
from tfshim.invocation.parse import flag
from tfshim.plans import planfile


def _key(call: Call, plan: str) -> str:
    return f"state of\0{os.path.realpath(plan)}\0{call.workspace}"


def wrap(call: Call, run: Run) -> Result:
    """After `plan -state=X -out=P`, remember X for as long as P is unchanged."""
    result, inputs = run(call), cache.Inputs()
    if result.status in (0, 2) and inputs.exists(plan := call.path(call.invocation.value("-out"))):
        header = backend.local_header(call)  # 0.11 does not always heed the flag
        cache.remember(
            call.settings.cache_directory(), _key(call, plan), inputs, header and header.path
        )
    return result


def _planned_from(call: Call) -> str:
    usual = backend.local_header(call)
    if usual is None:
        return ""
    remembered = cache.recall(call.settings.cache_directory(), _key(call, call.saved_plan))
    if isinstance(remembered, str):
        return remembered if remembered != usual.path else ""
    try:
        planned = planfile.header(call.saved_plan)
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
    headers = [backend.header(call.path(name)) for name in named]
    same = [s.path for s in headers if (s.lineage, s.serial) == (planned.lineage, planned.serial)]
    return same[0] if len(same) == 1 else ""


def rewrite(call: Call) -> Rewrite | None:
    name = "-state" if call.binary.has(STATE_FLAG_BEATS_THE_BACKEND) else "-state-out"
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
    kind=ARGUMENTS,
    summary="Applies a saved plan to the `-state` file that it was made from.",
    report="https://github.com/hashicorp/terraform/issues/21785",
    versions=EVERY_RELEASE,
    commands=on("plan", only_with=("-state",)) | on("apply"),
    rewrite=rewrite,
    when=lambda call: call.invocation.value("-out") and call.invocation.value("-state"),
    wrap=wrap,
)
