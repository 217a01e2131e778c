"""`apply -target=X PLAN` applies the whole plan: a flag that shapes a plan is ignored there."""

from tfshim import files, notes
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Fix, on
from tfshim.guard import approval, patterns
from tfshim.invocation import address
from tfshim.plans import planfile
from tfshim.state import compare, document

ID = "saved-plan-flags"
_LISTS = ("-target", "-exclude")
_MODES = {"-destroy": planfile.DESTROY, "-refresh-only": planfile.REFRESH_ONLY}
_SHAPING = (*_LISTS, "-target-file", "-exclude-file", "-replace", *_MODES)


def _given(call: Call, name: str) -> set[str]:
    texts = call.invocation.values(name)
    for path in call.invocation.values(f"{name}-file"):
        lines = map(str.strip, files.read_text(call.path(path)).splitlines())
        texts += (line for line in lines if line and not line.startswith("#"))
    return {str(address.parse(text) or text) for text in texts}


def _foreign(call: Call) -> list[str]:
    """The flags that the plan was not made with."""
    if not (made := planfile.summary(call.saved_plan)):
        return []
    lists = zip(_LISTS, (made.targets, made.excludes), strict=True)
    found = [name for name, own in lists if _given(call, name) not in (set(), set(own))]
    found += [n for n, mode in _MODES.items() if call.invocation.enabled(n) and made.mode != mode]
    return found + ["-replace"] * _spares_a_replacement(call, made)


def _spares_a_replacement(call: Call, made: "planfile.Summary") -> bool:
    """A plan does not record -replace, so look for an object that it would have replaced."""
    spared = _given(call, "-replace") - {*made.created, *(change.address for change in made.taken)}
    if spared and not made.mode:
        spared &= compare.objects(document.decode(planfile.prior_state(call.saved_plan))).keys()
    planned = (n for n in spared if not made.targets or patterns.is_within(n, made.targets))
    return not made.mode and any(not patterns.is_within(name, made.excludes) for name in planned)


def refuse(call: Call) -> None:
    if foreign := _foreign(call):
        reason = (
            f"the plan was not made with this {notes.listed(foreign)}, and {call.binary} would "
            "ignore that and apply all of the plan. Give it to `plan`, or drop it here."
        )
        approval.demand(call, ID, reason, [*foreign, planfile.digest(call.saved_plan)])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses `apply PLAN` with a -target, -replace or mode that is not the plan's own.",
    report="https://github.com/hashicorp/terraform/issues/15185",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("apply", only_with=_SHAPING),
    when=lambda call: call.saved_plan,
    refuse=refuse,
)
