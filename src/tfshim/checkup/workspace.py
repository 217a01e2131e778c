"""The checks of one workspace: its state, its lock and its plan."""

import os

from tfshim import ask, catalogue, notes
from tfshim.capabilities import HCL2
from tfshim.checkup import repairs
from tfshim.configuration import backend, config
from tfshim.errors import ShimError
from tfshim.fixes import Finding, for_pasting, held_lock
from tfshim.invocation.parse import flag
from tfshim.output import lock_errors
from tfshim.output.result import Result
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, damage, document, localfile, rehearsal, stores
from tfshim.state.locks import Locked

_NO_VARIABLES = r"No value for required variable|Required variable not set|Unassigned variable"
_NOT_INITIALISED = (
    r"Module not installed|Inconsistent dependency lock file|Required plugins are not installed"
    r"|Could not satisfy plugin requirements|may need to run 'terraform init'|no suitable version"
)


class Checked(NamedTuple):
    findings: list[tuple[str, Finding]]  # each with the name of its check
    unchecked: list[tuple[str, str]]  # a check, and why it could not be made
    objects: "compare.Instances | None" = None  # None if the state could not be read


def check(call: Call, plans: bool) -> Checked:
    store = stores.source(call)
    if isinstance(store, stores.FileStore) and (fault := _damage(call, store)):
        advice = damage.way_back(call, store.path)
        return _without_a_state(call, "state", Finding(f"{store.path} {fault}", advice))
    try:
        state = store.read().state
    except Locked as error:  # some backends lock even to read
        return _without_a_state(call, "lock", Finding("the state is locked", _sentence(str(error))))
    except ShimError as error:
        return _without_a_state(call, "state", Finding("the state cannot be read", str(error)))
    objects = compare.instances(state)
    checked = Checked([*repairs.found(call, state), *_half_done(call, objects)], [], objects)
    _check_the_lock(call, store, checked)
    if plans:
        _check_the_plan(call, state, checked)
    else:
        checked.unchecked.append(("plan", "--quick leaves it out"))
    return checked


def _damage(call: Call, store: "stores.FileStore") -> str:
    if os.path.exists(store.path):
        return damage.of(store.path)
    return "is gone, and its backup has objects" * bool(damage.sound_copy(call, store.location))


def _without_a_state(call: Call, check: str, finding: Finding) -> Checked:
    found = [(check, finding), *repairs.found(call, document.ABSENT)]
    return Checked(found, [("objects, lock and plan", "they need the state")])


def _half_done(call: Call, objects: "compare.Instances") -> list[tuple[str, Finding]]:
    found = []
    if tainted := [name for (name, deposed), it in objects.items() if it.tainted and not deposed]:
        problem = f"{notes.listed(tainted)} is tainted, so the next apply destroys and replaces it"
        advice = f"If it is sound, run `{for_pasting(call, 'untaint', tainted[0])}`."
        found.append(("tainted", Finding(problem, advice)))
    if replaced := [name for name, deposed in objects if deposed]:
        problem = (
            f"a replacement of {notes.listed(replaced)} was cut short, and the old object lives"
        )
        found.append(("deposed", Finding(problem, "The next apply destroys the old one.")))
    return found


def _check_the_lock(call: Call, store: "stores.Store", checked: Checked) -> None:
    if isinstance(store, stores.FileStore):
        if localfile.is_held(store.location):
            advice = "Wait for that run. The lock ends with its process."
            checked.findings.append(("lock", Finding("another run holds the lock", advice)))
        return
    if not call.binary.has(HCL2):
        checked.unchecked.append(("lock", f"{call.binary} cannot try it without a write"))
        return
    # This takes the lock for a moment, names nothing, and would not write if it did.
    tried = ask.ask(call, "state", "rm", "-dry-run", *ask.early_variables(call), "tfshim.probe")
    if (cause := lock_errors.cause(tried)) in (lock_errors.HELD, lock_errors.DENIED):
        problem = "the state is locked" if cause == lock_errors.HELD else "the lock cannot be had"
        checked.findings.append(
            ("lock", Finding(problem, _sentence(held_lock.advice(call, tried))))
        )
    elif cause or (tried.status and not tried.search("No state file|No matching objects")):
        checked.unchecked.append(("lock", f"trying it failed: {tried.headline}"))


def _check_the_plan(call: Call, state: "document.State", checked: Checked) -> None:
    if not config.paths(call.config_directory, call.binary.product):
        checked.unchecked.append(("plan", "there is no configuration here"))
        return
    if backend.runs_remotely(call):
        checked.unchecked.append(("plan", "its variables and credentials are in the backend"))
        return
    try:
        planned = _plan(call.with_invocation(call.invocation, flag("-refresh", "false")), state)
    except ShimError as error:
        checked.unchecked.append(("plan", str(error)))
        return
    if not (planned.status or planned.errors) or lock_errors.cause(planned) == lock_errors.HELD:
        return
    if planned.search(_NO_VARIABLES):
        checked.unchecked.append(("plan", "it needs variables. Pass them after --"))
    elif advice := _explanation(call, planned):
        checked.findings.append(("plan", Finding(f"it cannot plan: {planned.headline}", advice)))
    elif planned.search(_NOT_INITIALISED):
        checked.unchecked.append(("plan", f"it needs `{for_pasting(call, 'init')}` first"))
    elif (
        call.workspace == "default" and not state.fields and len(stores.workspaces(call) or ()) > 1
    ):
        checked.unchecked.append(("plan", f"it is not in use, and fails: {planned.headline}"))
    else:
        advice = f"Run `{for_pasting(call, 'plan')}` in this workspace for the details."
        checked.findings.append(("plan", Finding(f"it cannot plan: {planned.headline}", advice)))


def _plan(call: Call, state: "document.State") -> Result:
    """On a copy where that is possible, so that nobody has to wait for the lock."""
    if call.binary.has(HCL2) and not stores.encrypted(call):
        return rehearsal.attempt(call, state)
    return ask.ask(call, "plan", "-input=false", *call.invocation.without("-out").arguments)


def _explanation(call: Call, failed: Result) -> str:
    fixes = (
        fix for fix in catalogue.everything() if fix.only_on_failure and "plan" in fix.commands
    )
    usable = (fix for fix in fixes if fix.enabled(call.settings) and fix.covers(call.binary))
    said = (fix.explain(call, failed) for fix in usable if fix.explain and fix.when(call))
    return _sentence(next(filter(None, said), ""))


def _sentence(text: str | None) -> str:
    return text[0].upper() + text[1:] if text else ""
