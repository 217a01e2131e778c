"""State from 0.12 names its providers without a namespace, and later releases cannot find them.

Giving them one locks the old release out, so only `tfshim repair` does it.
"""

from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Finding, Fix, again, in_errors
from tfshim.invocation import glance
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State


def examine(call: Call, state: "State") -> list[Finding]:
    from tfshim.state import stores
    from tfshim.upgrade import providers

    kinds = providers.legacy(stores.readable(call).read().state if state.version < 4 else state)
    problem = f"the state has legacy provider addresses for {notes.listed(kinds)}"
    return [Finding(problem, upgrades=True)] if kinds else []


def explain(call: Call, result: Result) -> str | None:
    if in_errors(result, r"Invalid legacy provider address|\w/-/\w"):
        return (
            "this workspace's state is from 0.12 or older. Run `tfshim repair`, which upgrades it, "
            f"and then `{again(call, 'init')}`."
        )
    return None


FIX = Fix(
    id="legacy-providers",
    summary="Explains legacy provider addresses; `tfshim repair` replaces them.",
    report="https://github.com/hashicorp/terraform/issues/27615",
    versions=EVERY_RELEASE | {"terraform": ">=0.13"},
    commands=("init", "plan", *glance.WRITING),
    explain=explain,
    examine=examine,
)
