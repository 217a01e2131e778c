"""A backup for an apply that takes objects out of state. One that only adds costs no call."""

from collections.abc import Iterable

from tfshim.backups import ID
from tfshim.configuration import backend
from tfshim.errors import Refusal, ShimError, describe
from tfshim.guard import labels
from tfshim.output import plan_text
from tfshim.output.plan_text import PlannedChange, PlanText
from tfshim.output.result import Result
from tfshim.output.streams import OncePlanned, WholeLines
from tfshim.plans import planfile
from tfshim.process import interrupts
from tfshim.process.call import Call, Run
from tfshim.state import attribution, compare, operation, stores


def backed_up(call: Call, run: Run, waits: bool) -> Result:
    """`waits` says that Terraform will wait for an answer once it has printed its plan."""
    if not call.settings.history_days:
        return run(call)
    backup = _Backup(call)
    refused = False
    try:
        if backend.stamp_at_risk(call) or (not waits and _may_take_objects(call)):
            backup.keep(call)
        watchers = WholeLines(backup.read_log), OncePlanned(backup.keep_if_needed)
        result = run(call.watched(backup.plan.feed, *watchers))
    except Refusal:
        refused = True
        raise
    finally:
        backup.conclude(refused)
    if backup.recorded and backup.recorded.kept:
        kept = f"kept a copy of the state from before ({backup.recorded.record.id})"
        return result.with_note(ID, f"{kept}, for `tfshim restore`")
    if backup.trouble and _matter(_each(backup.destroyed, "delete")):
        return result.with_note(ID, f"there is no backup of the state: {backup.trouble}")
    return result


def _matter(changes: list[PlannedChange]) -> bool:
    """Whether anything is forgotten, or destroyed though a second apply would not bring it back."""
    return any(
        change.action == "forget"
        or (change.destroys and labels.of_type(change.type) != labels.HARMLESS)
        for change in changes
    )


def _each(names: Iterable[str], action: str) -> list[PlannedChange]:
    return [PlannedChange(name, action) for name in names]


def _saved_changes(call: Call) -> list[PlannedChange]:
    found = planfile.summary(call.saved_plan) if call.saved_plan else None
    return found.taken if found else []


def _may_take_objects(call: Call) -> bool:
    if not call.saved_plan:
        return not call.invocation.enabled("-refresh-only")
    found = planfile.summary(call.saved_plan)
    return not found or _matter(found.taken)


class _Backup:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.plan = PlanText(call.binary)
        self.recorded: operation.Operation | None = None
        self.destroyed: list[str] = []
        self.trouble = ""

    def keep_if_needed(self, locked: bool) -> None:
        if not (self.recorded or self.destroyed) and _matter(self.plan.changes):
            self.keep(self.call, locked)

    def read_log(self, lines: bytes) -> None:
        self.destroyed += plan_text.destroyed(lines)

    def keep(self, call: Call, locked: bool = False) -> None:
        # It stands apart from what a fix may write meanwhile, which can be undone on its own.
        self.recorded = operation.Operation(self.call, call.invocation.command)
        try:
            if stores.encrypted(call):
                raise ShimError("it is encrypted, and tfshim never stores a decrypted backup.")
            # With -state-out the state that is read stays as it is, and the other is overwritten.
            before = stores.destination(stores.past_own_lock(call) if locked else call).read()
            self.recorded.keep(stores.destination(call), before)
        except Exception as error:  # this runs beside a live apply, which must not be cut short
            self.trouble = describe(error)

    @interrupts.deferred()
    def conclude(self, refused: bool) -> None:
        if not (recorded := self.recorded):
            return
        record = recorded.record
        for tracked in [] if refused else list(recorded.states.values()):
            try:
                recorded.observe(tracked, tracked.store.read().state)
            except ShimError:
                recorded.in_doubt = True
                continue
            gone = sorted(compare.turnover(tracked.first, tracked.last)[0])
            record.destroyed, record.names = self.destroyed, [] if self.destroyed else gone
            upgraded = compare.upgraded(tracked.first, tracked.last)
            forgets = any(
                c.action == "forget" for c in (*self.plan.changes, *_saved_changes(self.call))
            )
            taken = _each(gone + self.destroyed, "forget" if forgets else "delete")
            if not (upgraded or _matter(taken)):
                recorded.drop(tracked)
        # Going back is sound only where the apply did no more than forget objects, or upgrade.
        obstacle = "it changed real objects, and the state from before does not describe them"
        record.obstacle = obstacle if self.destroyed else ""
        recorded.conclude(lambda _, *c: attribution.explains("apply", record.names, *c), obstacle)
        recorded.end()
