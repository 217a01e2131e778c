"""State from 0.12 names its providers without a namespace, and later releases cannot find them.

Giving them one locks the old release out, so only `tfshim upgrade` and `tfshim repair` do it.
"""

from tfshim import notes, prescan
from tfshim.fixes import EVERY_RELEASE, STATE, Call, Finding, Fix, Result, for_pasting, on
from tfshim.output import diagnostics
from tfshim.state import document, stores
from tfshim.upgrade import providers, upgrade_command


def _advice(call: Call) -> str:
    return (
        f"Run `{upgrade_command(call.binary)}`, which ports the files and the state. If the files "
        f"are ported already, run `tfshim repair`, and then `{for_pasting(call, 'init')}`."
    )


def examine(call: Call, state: "document.State") -> list[Finding]:
    kinds = providers.legacy(stores.readable(call).read().state if state.version < 4 else state)
    problem = f"the state has legacy provider addresses for {notes.listed(kinds)}"
    return [Finding(problem, _advice(call), upgrades=True)] if kinds else []


def explain(call: Call, result: Result) -> str | None:
    if result.search(diagnostics.LEGACY_PROVIDER):
        return f"this workspace's state is from 0.12 or older. {_advice(call)}"
    return None


FIX = Fix(
    id="legacy-providers",
    kind=STATE,
    summary="Explains legacy provider addresses; `tfshim upgrade` replaces them.",
    report="https://github.com/hashicorp/terraform/issues/27615",
    versions=EVERY_RELEASE | {"terraform": ">=0.13"},
    commands=on("init", "plan", *prescan.WRITING),
    explain=explain,
    only_on_failure=True,
    examine=examine,
)
