"""A refusal at apply time comes after the review, when the change has been merged."""

import os
from contextlib import suppress

from tfshim import guard
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, on
from tfshim.guard import assessment, markdown, reading, report
from tfshim.output import plan_text, streams


def explain(call: Call, result: Result) -> str | None:
    destroys = result.stdout.count(b" to destroy") > result.stdout.count(b" 0 to destroy")
    if result.status not in (0, 2) or result.errors or not (destroys or call.settings.protect):
        return None
    saved = call.invocation.value("-out")
    if (
        saved
        and (call.destroys or call.invocation.only("-replace"))
        and os.path.isfile(call.path(saved))
    ):
        reading.remember_the_request(call, call.path(saved))
    try:
        found = _read(call, result, saved)
    except reading.Unreadable:
        return "cannot judge this plan from its text. Save it with -out, and run `tfshim check`."
    reviewed = not call.settings.guards(guard.ID)
    judged = assessment.assess(call, found, reviewed)
    if saved and judged.verdict.surprises:  # the file is what its apply will go by
        with suppress(reading.Unreadable):
            judged = assessment.assess(call, reading.saved(call, saved), reviewed)
    if not judged.refused:
        return None
    markdown.add_to_the_job_summary(call, judged)
    return report.foreseen(judged, with_rename=False)  # a rename has a hint of its own


def _read(call: Call, result: Result, saved: str) -> "reading.Reading":
    whole = len(result.stdout) < streams.MAX_KEPT
    text = plan_text.read(result.stdout, call.binary, result.json)
    if whole and (text.complete or not saved):
        return reading.printed(call, text)
    if saved:
        return reading.saved(call, saved)
    raise reading.Unreadable


FIX = Fix(
    id="plan-verdict",
    kind=HINTS,
    summary="Says after a plan what its unattended apply would be refused for, with the code.",
    versions=EVERY_RELEASE,
    commands=on("plan"),
    when=lambda call: (
        bool(call.settings.protect or call.settings.guards(guard.ID))
        and not call.invocation.enabled("-refresh-only")
    ),
    explain=explain,
)
