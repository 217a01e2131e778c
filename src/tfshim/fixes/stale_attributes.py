"""After a provider upgrade, the state keeps attributes that the new schema lacks.

A full apply upgrades them. Until then `show`, `console`, `import` and `-target` can fail.
"""

from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Finding, Fix
from tfshim.terraform.call import Call

if TYPE_CHECKING:
    from tfshim.state.document import State


def examine(call: Call, state: "State") -> list[Finding]:
    from tfshim.state import stores, upgrade

    if not state.resources or not (stale := upgrade.undecodable(call, state)):
        return []
    return [
        Finding(
            f"{notes.listed(stale)} has attributes that its provider no longer has",
            edit=lambda state: upgrade.upgraded(stores.source(call), state, stale),
        )
    ]


FIX = Fix(
    id="stale-attributes",
    summary="Finds and upgrades instances that their provider can no longer decode.",
    report="",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=(),
    order=70,
    examine=examine,
)
