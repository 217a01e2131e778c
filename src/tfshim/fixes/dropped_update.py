"""An update that fails inside Terraform takes its object out of the state, though it lives on.

The next apply would create it a second time.
"""

from contextlib import suppress

from tfshim import cache, notes, shells
from tfshim.backups import step as backups
from tfshim.errors import ShimError
from tfshim.fixes import LOSES_STATE, STATE, Call, Fix, Result, Run, errored_state, on
from tfshim.invocation import address
from tfshim.invocation.parse import flag
from tfshim.output import plan_text
from tfshim.output.plan_text import PlannedChange, PlanText
from tfshim.output.streams import Filter, OncePlanned, WholeLines
from tfshim.plans import planfile
from tfshim.process import interrupts
from tfshim.state import compare, document, move, operation, stores, transaction

ID = "dropped-update"
PATIENCE = "5m"  # for the lock, which a rival may take as soon as the apply lets go of it


class _Before:
    """What a plan only updates, and the state from before its apply."""

    def __init__(self, call: Call) -> None:
        self.call, self.plan = call, PlanText(call.binary)
        self.summary = planfile.summary(call.saved_plan) if call.saved_plan else None
        self.text: bytes | None = None

    def read(self, locked: bool = False) -> None:
        self.text = b""
        with suppress(ShimError, OSError):  # the apply is not to be stopped for this
            call = stores.past_own_lock(self.call) if locked else self.call
            self.text = stores.source(call).text()

    def read_if_needed(self, locked: bool) -> None:
        if self.text is None and self.plan.updates:
            self.read(locked)

    def updates(self, result: Result) -> list[PlannedChange]:
        if self.summary or not self.call.saved_plan:
            return self.summary.updates if self.summary else self.plan.updates
        return [PlannedChange(name, "move") for name in plan_text.begun_updates(result.stdout)]

    def state(self) -> "document.State":
        saved = self.summary and planfile.prior_state(self.call.saved_plan)
        return document.decode(saved or self.text or b"")


def wrap(call: Call, run: Run) -> Result:
    before, errored = _Before(call), call.path(errored_state.NAME)
    watchers: list[Filter] = [] if call.saved_plan else [before.plan.feed]
    if call.invocation.enabled("-json") and not call.saved_plan:
        watchers.append(WholeLines(before.plan.read_events))
    if backups.waits_after_its_plan(call):  # so an apply that updates nothing costs no call
        watchers.append(OncePlanned(before.read_if_needed))
    elif not before.summary:
        before.read()
    earlier = cache.file_signature(errored)
    result = run(call.watched(*watchers))
    if not ((result.status or result.errors) and (updates := before.updates(result))):
        return result
    patient = call.with_invocation(call.invocation, flag("-lock-timeout", PATIENCE))
    if stores.encrypted(call):  # this edit only adds, so it can do without a backup
        patient = patient._replace(settings=call.settings._replace(history_days=0))
    # Where the state could not be saved, it is that file which lacks the object.
    unsaved = cache.file_signature(errored) not in (earlier, None)
    store = stores.FileStore(patient, errored) if unsaved else stores.destination(patient)
    with interrupts.deferred():
        said = _put_back(store, before.state(), updates)
    return result.with_note(ID, said) if said else result


def lost(
    old: "document.State", now: "document.State", updates: list[PlannedChange]
) -> "move.Routes":
    """Where each updated object that `now` lacks was, and where it belongs."""
    were, present = map(compare.objects, compare.unshared(old, now))
    elsewhere = {thing for thing in present.values() if thing.is_unique}
    routes = {}
    for change in updates if now.lineage == old.lineage else ():
        name = change.address
        source = next((n for n in (change.previous, name, compare.twin(name)) if n in were), "")
        start, end = address.parse(source), address.parse(name)
        if start and end and name not in present and were[source] not in elsewhere:
            routes[start] = end
    return routes


def restored(
    old: "document.State", now: "document.State", routes: "move.Routes"
) -> "document.State":
    """A deposed object at the same address is another object, and has its own fate."""
    starts = {start.resource for start in routes}
    own = (resource for resource in old.resources if resource.address in starts)
    live = [r._replace(instances=tuple(i for i in r.instances if not i.deposed)) for r in own]
    return move.put(now, old._replace(resources=tuple(live)), routes, forget=False, returning=True)


def _put_back(store: "stores.Store", old: "document.State", updates: list[PlannedChange]) -> str:
    routes: move.Routes = {}

    def edit(now: "document.State") -> "document.State | None":
        routes.clear()
        routes.update(lost(old, now, updates))
        return restored(old, now, routes) if routes else None

    binary, trouble = store.call.binary, "the state could not be read before it."
    try:
        if old.fields:
            transaction.change(store, ID, edit)
            trouble = ""
    except ShimError as error:
        trouble = str(error)
    if not routes:
        return trouble and (
            f"{binary} can drop an object from the state when its update fails, and tfshim could "
            f"not look: {trouble} Check that the next plan creates nothing that exists."
        )
    dropped = (
        f"{binary} dropped {notes.listed(routes.values())} from the state as its update failed"
    )
    if not trouble:
        return f"{dropped}; put it back"
    way = _kept_for_later(store, old, list(map(str, routes))) or "import it"
    return f"{dropped}, and putting it back failed: {trouble} Before the next apply, {way}."


def _kept_for_later(store: "stores.Store", old: "document.State", names: list[str]) -> str:
    with suppress(ShimError), operation.recording(store.call, ID, names) as recorded:
        recorded.keep(store, document.Snapshot(document.encode(old), old)).written = True
        recorded.record.obstacle = "the apply may have changed real objects"
        return f"run `{shells.pasteable('tfshim', 'restore', *names)}`" if recorded.kept else ""
    return ""


FIX = Fix(
    id=ID,
    kind=STATE,
    summary="Puts back an object that a failed update took out of the state.",
    report="https://github.com/hashicorp/terraform/issues/37981",
    versions={"terraform": ">=0.15,<1.14.2", "tofu": ""},
    commands=on("apply"),
    when=lambda call: not (call.destroys or call.invocation.enabled("-refresh-only")),
    wrap=wrap,
    harm=LOSES_STATE,
)
