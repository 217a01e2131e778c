"""State from 0.12 names its providers without a namespace, and later releases cannot find them.

Giving them one locks the old release out for good, so only `tfshim repair` does it.
"""

import re
from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Finding, Fix, again, in_errors
from tfshim.invocation import glance
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State

# As 0.12 stores it, and as a later release's `state pull` prints it.
_LEGACY = r'provider(?:\.([\w-]+)|\["[^"]*/-/([\w-]+)"\])(?=(\.[\w-]+)?$)'


def _configured(call: Call) -> dict[str, set[str]]:
    """The providers that the configuration asks for, by their type."""
    from tfshim.terraform.ask import ask, early_variables

    listed = ask(call, "providers", "-no-color", *early_variables(call)).stdout.decode()
    said = listed.partition("required by state")[0]
    found: dict[str, set[str]] = {}
    for source, kind in re.findall(r"provider\[([^\]/]+/(?!-/)[^\]/]+/([^\]/]+))\]", said):
        found.setdefault(kind, set()).add(source)
    return found


def examine(call: Call, state: "State") -> list[Finding]:
    from tfshim.state import stores

    if state.version < 4:
        state = stores.readable(call).read().state
    matches = [re.search(_LEGACY, resource.provider) for resource in state.resources]
    kinds = sorted({found[1] or found[2] for found in matches if found} - {"terraform"})
    if not kinds:
        return []
    problem = f"the state has legacy provider addresses for {notes.listed(kinds)}"
    sources = _configured(call)
    if unclear := [kind for kind in kinds if len(sources.get(kind, ())) != 1]:
        command = again(
            call, "state", "replace-provider", "--", f"-/{unclear[0]}", "NAMESPACE/TYPE"
        )
        advice = f"The configuration does not name one source for {unclear[0]}. Run `{command}`."
        return [Finding(problem, advice)]
    targets = {kind: sources[kind].pop() for kind in kinds}

    def qualified(found: re.Match[str]) -> str:
        source = targets.get(found[1] or found[2])
        return f'provider["{source}"]' if source else found[0]

    def edit(state: "State") -> "State":
        return state.with_resources(
            r._replace(provider=re.sub(_LEGACY, qualified, r.provider)) for r in state.resources
        )

    question = (
        f"Change them to {', '.join(targets.values())}? Terraform 0.12 could never read it again."
    )
    return [Finding(problem, edit=edit, question=question)]


def explain(call: Call, result: Result) -> str | None:
    if in_errors(result, r"Invalid legacy provider address|\w/-/\w"):
        return (
            "this workspace's state is from 0.12 or older. Run `tfshim repair`, which upgrades it "
            f"for good, and then `{again(call, 'init')}`."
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
