"""All that the guard has to say about one plan. An apply, a plan and `check` each show it."""

from tfshim.guard import codes, reading
from tfshim.guard.reading import Reading
from tfshim.guard.verdict import Policy, Request, Verdict, judge
from tfshim.output.plan_text import PlannedChange
from tfshim.process.call import Call
from tfshim.records import NamedTuple


class Assessment(NamedTuple):
    changes: list[PlannedChange]
    verdict: Verdict
    code: "codes.Code | None" = None  # only for surprises, as none lifts `protect`
    warns: bool = False  # the settings ask for a warning in place of a refusal

    @property
    def approved(self) -> bool:
        return bool(self.code and self.code.given)

    @property
    def refused(self) -> bool:
        let_go = self.approved or self.warns
        return bool(self.verdict.protected or (self.verdict.surprises and not let_go))


def assess(
    call: Call, found: Reading, reviewed: bool, locked: bool = False, offline: bool = False
) -> Assessment:
    """In a plan that somebody has `reviewed`, only `protect` counts. `offline` reads no state."""
    settings = call.settings
    request = Request(everything=True) if reviewed else found.request
    if not request.everything:
        found = found._replace(changes=list(map(found.declarations.annotated, found.changes)))
    policy = Policy(settings.allow, settings.protect, request, found.size)
    verdict = judge(found.changes, policy)
    # The state can only excuse a change, so it is read only where there is something to excuse.
    if verdict.surprises and not (found.lineage or offline):
        found = reading.with_state(call, found, locked)
        verdict = judge(found.changes, policy._replace(size=found.size))
    if verdict.protected or not verdict.surprises:
        return Assessment(found.changes, verdict)
    code = codes.of(call, found, [change for change, _ in verdict.surprises])
    return Assessment(found.changes, verdict, code, settings.guard == "warn")
