"""An earlier `state mv` on 0.12.21 or older can leave an `each` that contradicts the keys.

Data sources and outputs then see the resource as empty, and the plan fails.
"""

from tfshim import notes
from tfshim.fixes import STATE, Call, Finding, Fix
from tfshim.invocation.address import Address
from tfshim.state import document, evidence, move


def _corrections(call: Call, state: "document.State") -> dict[Address, str]:
    found: dict[Address, str] = {}
    for resource in state.resources:
        modes = {move.each_mode(instance.key) for instance in resource.instances}
        # A missing `each` is harmless. A keyless instance under for_each is a stranded one.
        if resource.each and len(modes) == 1 and resource.each not in modes:
            stranded = (
                modes == {""} and evidence.KeyEvidence(call).repetition(resource.address) != ""
            )
            found |= {} if stranded else {resource.address: modes.pop()}
    return found


def examine(call: Call, state: "document.State") -> list[Finding]:
    if not (wrong := _corrections(call, state)):
        return []
    problem = f"`each` contradicts the keys of {notes.listed(wrong)}"
    return [Finding(problem, edit=lambda state: move.with_each(state, _corrections(call, state)))]


FIX = Fix(
    id="wrong-each",
    kind=STATE,
    summary="Finds and repairs a resource whose `each` contradicts its keys.",
    report="https://github.com/hashicorp/terraform/commit/791ebcb8e4",
    versions={"terraform": ">=0.12,<0.13"},
    commands={},
    examine=examine,
)
