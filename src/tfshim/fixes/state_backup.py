"""Remote backends keep no backup of a state that a command edits, and local ones only the last."""

from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, Fix, Run
from tfshim.invocation import address, glance
from tfshim.terraform import interrupts
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State
    from tfshim.state.history import Entry
    from tfshim.state.stores import Store

ID = "state-backup"
_WHOLE_STATE = ("state push", "state replace-provider")


def recover(call: Call, run: Run) -> Result:
    from tfshim.state import history, stores

    begun, trouble = [], None
    try:
        written = [stores.source(call)] if call.invocation.command == "state mv" else []
        for store in {s.location: s for s in (*written, stores.destination(call))}.values():
            before = store.read()
            begun.append((store, history.begin(store, call.invocation.command, before), before))
    except ShimError as error:
        trouble = error
    try:
        result = run(call)
    finally:
        with interrupts.deferred():
            for store, entry, before in begun:
                _conclude(store, entry, before.state)
    if trouble and not result.status:
        notes.note(ID, f"this cannot be undone, as there is no backup: {trouble}")
    return result


def _conclude(store: "Store", entry: "Entry", before: "State") -> None:
    from tfshim.state import compare, history

    settings = store.call.settings
    try:
        after = store.read().state
    except ShimError:
        return  # the record stays unfinished, which is the truth
    held = compare.contents(after)
    touched, result = compare.differences(compare.contents(before), held), compare.fingerprint(held)
    if not touched and after.writer == before.writer:
        history.discard(settings, entry.id)
        return
    mixed = not _all_ours(store.call, before, after, touched)
    obstacle = "another writer changed the state at the same time" if mixed else ""
    history.finish(settings, entry, before, after, result, obstacle)


def _all_ours(call: Call, before: "State", after: "State", touched: list[str]) -> bool:
    """The backup is taken outside the command's lock, so a rival's write may lie in between."""
    command, operands = call.invocation.command, call.invocation.operands
    if command in _WHOLE_STATE or after.serial <= before.serial + 1:
        return True
    named = list(
        filter(None, map(address.parse, operands[:1] if command == "import" else operands))
    )
    places = [address.parse(name.partition(" (")[0]) or address.parse(name) for name in touched]
    if command == "import":  # it also upgrades other objects, and may bring in related ones
        old, new = ({place for place, _ in state.objects()} for state in (before, after))
        places = [
            p for p in old ^ new if p.mode == "managed" and p.name not in {n.name for n in named}
        ]
    return all(
        any(scope.resource.contains(place) for scope in named)
        for place in places
        if place and place.type != "output"
    )


FIX = Fix(
    id=ID,
    summary="Keeps a backup before a command edits state, for `tfshim undo`.",
    report="",
    versions=EVERY_RELEASE,
    commands=(*glance.STATE_EDITS, "import", "taint", "untaint"),
    order=40,
    when=lambda call: not call.invocation.enabled("-dry-run"),
    recover=recover,
)
