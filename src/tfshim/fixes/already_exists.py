"""A provider cannot create an object, because one of that name exists outside the state."""

import re

from tfshim.capabilities import IMPORT_BLOCKS
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, for_pasting, on
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.output import plan_text
from tfshim.state import stores

_EXISTS = r"(?i)already[ _]?exist|AlreadyOwnedByYou|\.Duplicate\b"


def _rejected(result: Result) -> list[Address]:
    """The creations that began, and that such an error is about."""
    about = " ".join(
        " ".join(error) for error in result.errors if re.search(_EXISTS, " ".join(error))
    )
    begun = filter(None, map(address.parse, plan_text.unfinished_creations(result.stdout)))
    if re.search(r"\bwith \S+\.\S.*?, on ", about):
        return [place for place in begun if f"with {place}," in about]
    # Old releases name only the block.
    return [place for place in begun if f'resource "{place.type}" "{place.name}"' in about]


def explain(call: Call, result: Result) -> str | None:
    if not (result.search(_EXISTS) and (places := _rejected(result))):
        return None
    # An object that the state has is being replaced, and it is its own name that is taken.
    stored = {place for place, _ in stores.destination(call).read().state.objects()}
    if not (places := [place for place in places if place not in stored]):
        return None
    lead = (
        "such an object exists already. If it is the one that is meant, and neither this state nor "
        "another has it, adopt it under its id"
    )
    if call.binary.has(IMPORT_BLOCKS):
        blocks = (f'import {{\n  to = {place}\n  id = "ID"\n}}' for place in places)
        return "\n".join((f"{lead} by adding this, and apply again:", *blocks))
    commands = (f"  {for_pasting(call, 'import', str(place), 'ID')}" for place in places)
    return "\n".join((f"{lead}, and apply again:", *commands))


FIX = Fix(
    id="already-exists",
    kind=HINTS,
    summary="Prints the `import` for an object that a provider says exists already.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("apply"),
    explain=explain,
    only_on_failure=True,
)
