"""With -target and any drift, these releases fail on others whose provider has been upgraded."""

from tfshim import notes
from tfshim.fixes import Fix, Run
from tfshim.invocation.address import Address
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

ID = "target-stale-state"


def _undecodable(result: Result) -> list[Address]:
    return diagnostics.addresses(result, r'Error decoding "(.+?)" from (?:previous|prior) state')


def recover(call: Call, run: Run) -> Result:
    if call.invocation.command == "plan":
        return run(call)
    result = run(call.repeatable()._replace(hold_errors=True))
    # The error comes while it plans, so nothing has been applied or asked yet.
    if call.saved_plan or not (stale := _undecodable(result)):
        return result
    from tfshim.state import stores, upgrade

    call = upgrade.sparing_the_input(call)
    # The error names only the first.
    others = upgrade.undecodable(call, stores.source(call).read().state)
    stale = list(dict.fromkeys(stale + [place for place in others if place.mode == "managed"]))
    upgrade.upgrade(call, ID, stale)
    notes.note(ID, f"upgraded {notes.listed(stale)} to the provider's schema")
    return run(call)


def explain(call: Call, result: Result) -> str | None:
    if call.invocation.command == "plan" and _undecodable(result):
        return "a provider was upgraded since these were stored. Run `tfshim repair`, then plan."
    return None


FIX = Fix(
    id=ID,
    summary="Upgrades the stale instances that make a targeted apply fail, and applies.",
    report="",
    versions={"terraform": ">=1.1.0,<1.4.3"},
    commands=("plan", "apply", "destroy"),
    marks=("-target",),
    recover=recover,
    explain=explain,
)
