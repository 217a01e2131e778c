"""After a provider upgrade, the state keeps attributes that the new schema lacks.

A full apply upgrades them. Until then `show`, `console`, `import` and `-target` can fail.
"""

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, STATE, Call, Finding, Fix
from tfshim.state import document, stale, stores


def examine(call: Call, state: "document.State") -> list[Finding]:
    if not state.resources or not (found := stale.undecodable(call, state)):
        return []
    return [
        Finding(
            f"{notes.listed(found)} has attributes that its provider no longer has",
            edit=lambda state: stale.upgraded(stores.source(call), state, found),
        )
    ]


FIX = Fix(
    id="stale-attributes",
    kind=STATE,
    summary="Finds and upgrades instances that their provider can no longer decode.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands={},
    examine=examine,
)
