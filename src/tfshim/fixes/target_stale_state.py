"""With -target and any drift, these releases fail on others whose provider has been upgraded."""

from tfshim.fixes import STATE, Call, Fix, Result, Run, on
from tfshim.invocation.address import Address
from tfshim.state import stale, stores

ID = "target-stale-state"
_UNDECODABLE = r'Error decoding "(.+?)" from (?:previous|prior) state'


def wrap(call: Call, run: Run) -> Result:
    if call.invocation.command == "plan" or call.saved_plan:
        return run(call)

    def undecodable(result: Result) -> list[Address]:
        """The error names only the first, so the providers' schemas are asked for the rest."""
        if not (named := stale.named_by(result, _UNDECODABLE)):
            return []
        others = stale.undecodable(call, stores.source(call).read().state)
        return list(dict.fromkeys(named + [place for place in others if place.mode == "managed"]))

    # The error comes while it plans, so nothing has been applied or asked yet.
    first = run(call := call.repeatable())
    return (
        stale.run_again(call, run, ID, first, undecodable)
        if first.sole_cause(_UNDECODABLE)
        else first
    )


def explain(call: Call, result: Result) -> str | None:
    if call.invocation.command == "plan" and result.sole_cause(_UNDECODABLE):
        return "a provider was upgraded since these were stored. Run `tfshim repair`, then plan."
    return None


FIX = Fix(
    id=ID,
    kind=STATE,
    summary="Upgrades the stale instances that make a targeted apply fail, and applies.",
    versions={"terraform": ">=1.1.0,<1.4.3"},
    commands=on("plan", "apply", "destroy", only_with=("-target",)),
    wrap=wrap,
    mends_errors=True,
    explain=explain,
)
