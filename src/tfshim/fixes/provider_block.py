"""When a resource moves with its provider block, Terraform's advice is to destroy it."""

import re

from tfshim import notes, prescan
from tfshim.configuration import config
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, for_pasting, on
from tfshim.invocation import address
from tfshim.invocation.address import Address, Step
from tfshim.output import diagnostics
from tfshim.state import stores

_ORPHAN = r"To work with (.+?)(?: \([\w ]+\))? its original provider configuration"
MOST_SHOWN = 3


def _moves(call: Call, orphans: list[Address]) -> dict[Address, Address]:
    """For each orphan, the one block of its type and name that has no object yet."""
    state = stores.readable(call).read().state
    stored = {resource.address for resource in state.resources if resource.instances}
    modules = [(names, module) for names, module in config.tree(call) if not _repeats(call, names)]
    found = {}
    for orphan in orphans:
        places = (
            orphan._replace(module=tuple(map(Step, n))) for n, m in modules if m.resource(orphan)
        )
        if len(free := [place for place in places if place not in stored]) == 1:
            found[orphan] = free[0]
    return {old: new for old, new in found.items() if list(found.values()).count(new) == 1}


def _repeats(call: Call, names: tuple[str, ...]) -> bool:
    """Which instance of such a module was meant would be a guess."""
    calls = (
        parent.find("module", name)
        for parent, name in zip(config.descend(call, names), names, strict=False)
    )
    return any(block and {"count", "for_each"} & block.attributes.keys() for block in calls)


def explain(call: Call, result: Result) -> str | None:
    if not result.search(_ORPHAN) or result.search(diagnostics.LEGACY_PROVIDER):
        return None
    named = filter(None, map(address.parse, re.findall(_ORPHAN, result.complaint)))
    orphans = list(dict.fromkeys(place.resource for place in named if place.mode == "managed"))
    if not (orphans := [place for place in orphans if config.declares(call, place) is False]):
        return None
    if moves := _moves(call, orphans):
        commands = (for_pasting(call, "state", "mv", str(a), str(b)) for a, b in moves.items())
        return (
            "do not destroy what has only moved with its provider block. If that is the case, run "
            f"{notes.listed((f'`{command}`' for command in commands), MOST_SHOWN)}."
        )
    return (
        f"the state has {notes.listed(orphans)}, and the configuration does not. If that is a "
        f"rename, record it with `{for_pasting(call, 'state', 'mv', str(orphans[0]), 'NEW')}`. Put "
        "the provider block back only to have the objects destroyed."
    )


FIX = Fix(
    id="provider-block",
    kind=HINTS,
    summary='Names the move behind "Provider configuration not present".',
    report="https://github.com/hashicorp/terraform/issues/31436",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("plan", *prescan.WRITING),
    explain=explain,
    only_on_failure=True,
)
