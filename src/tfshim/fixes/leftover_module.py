"""0.12.19 leaves empty entries behind for a removed module, and then fails on them for ever."""

import re
from collections import Counter
from collections.abc import Callable

from tfshim import ask, notes
from tfshim.capabilities import LEAVES_EMPTY_MODULES
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.fixes import STATE, Call, Finding, Fix, Result, Run, on
from tfshim.guard import step as guard
from tfshim.invocation.address import Address
from tfshim.output import diagnostics
from tfshim.output.streams import WholeLines
from tfshim.state import document, stores, transaction

ID = "leftover-module"
_LEFTOVER = r"leftover module (\S+) in state that should have been removed; this is a bug.*"
# The address is that of a healthy namesake in the root module. The empty entry is elsewhere.
_ORPHAN = r"orphan resource (\S+) still has a non-empty state after apply; this is a bug.*"
_STEP = (
    r"(?m)^(?:module\.[^.\s]+\.)*+(?!data\.)[^\s\[]+(?:\[.*\])?(?: \(deposed[^)]*\))?: "
    r"(Creation|Modifications|Destruction) complete after "
)


def _empty(state: "document.State") -> list[Address]:
    return [r.address for r in state.resources if r.address.module and not r.instances]


def _pruned(state: "document.State", gone: Callable[[Address], bool]) -> "document.State":
    doomed = set(filter(gone, _empty(state)))
    return state.with_resources(r for r in state.resources if r.address not in doomed)


def _module_is_gone(call: Call) -> Callable[[Address], bool]:
    # Only on proof: pruning the entry of a configured `count = 0` can force replacements.
    return lambda entry: config.declares(call, Address(entry.module)) is False


def _modules(entries: list[Address]) -> str:
    return notes.listed(sorted({str(Address(entry.module)) for entry in entries}))


def _prune_before(call: Call) -> None:
    """Not under the guard, whose refusal says that nothing was changed."""
    if call.saved_plan or guard.applies(call) or not call.binary.has(LEAVES_EMPTY_MODULES):
        return
    gone = _module_is_gone(call)
    try:
        store = stores.source(call)
        if store != stores.destination(call):
            return
        done = transaction.change(store, ID, lambda state: _pruned(state, gone))
    except ShimError as error:  # Terraform meets the same trouble, or `wrap` gets its turn
        notes.note(ID, f"did not check for leftovers: {error}")
        return
    if done:
        modules = _modules(list(filter(gone, _empty(done.before.state))))
        notes.note(ID, f"pruned the empty entries of removed {modules}{done.backup}")


def wrap(call: Call, run: Run) -> Result:
    _prune_before(call)
    steps = Counter[str]()
    counting = WholeLines(lambda lines: steps.update(re.findall(_STEP, diagnostics.plain(lines))))
    result = run(call.watched(counting))
    errors = [summary for summary, _ in result.errors]
    modules = [found[1] for error in errors if (found := re.fullmatch(_LEFTOVER, error))]
    orphans = [found[1] for error in errors if (found := re.fullmatch(_ORPHAN, error))]
    if result.status != 1 or result.interrupted or not (modules or orphans):
        return result
    only_these = len(modules) + len(orphans) == len(errors)
    if call.binary.has(LEAVES_EMPTY_MODULES):
        state, message = _prune_after(call, modules, orphans)
    elif only_these and not orphans:
        state, message = _confirm_alive(call, modules)
    else:
        return result
    if not only_these:
        return result.with_note(ID, f"{message}; the other errors stand")
    ending = _ending(call, steps, bool(state.outputs))
    return Result(0, result.stdout + ending).with_note(ID, message).with_output(ending)


def _ending(call: Call, steps: Counter[str], has_outputs: bool) -> bytes:
    """The last lines of the apply, which Terraform leaves out after any error."""
    added, changed, destroyed = (steps[s] for s in ("Creation", "Modifications", "Destruction"))
    if call.invocation.command == "destroy":
        lines = [f"\nDestroy complete! Resources: {destroyed} destroyed."]
    else:
        counts = f"{added} added, {changed} changed, {destroyed} destroyed"
        lines = [f"\nApply complete! Resources: {counts}."]
        if has_outputs:
            written = call.invocation.value("-state-out") or call.invocation.value("-state")
            outputs = ask.answer(
                call, "output", "-no-color", *([f"-state={written}"] if written else [])
            )
            lines.append("\nOutputs:\n\n" + outputs.decode(errors="replace").rstrip("\n"))
    style = "{}\n" if call.invocation.enabled("-no-color") else "\x1b[0m\x1b[1m\x1b[32m{}\x1b[0m\n"
    return "".join(map(style.format, lines)).encode()


def _prune_after(
    call: Call, modules: list[str], orphans: list[str]
) -> tuple["document.State", str]:
    def named(entry: Address) -> bool:
        return str(Address(entry.module)) in modules

    def orphaned(entry: Address) -> bool:
        return str(entry._replace(module=())) in orphans

    def gone(entry: Address) -> bool:
        return named(entry) or (orphaned(entry) and config.declares(call, entry) is False)

    store = stores.destination(call)
    done = transaction.change(store, ID, lambda state: _pruned(state, gone))
    state = done.after if done else store.read().state
    if left := [r.address for r in state.resources if named(r.address)]:
        raise ShimError(f"{_modules(left)} still has objects in state. Apply again to remove them.")
    if unsure := [e for e in _empty(state) if orphaned(e) and config.declares(call, e) is None]:
        raise ShimError(f"cannot read the configuration of {_modules(unsure)}. Run `init`.")
    if not done:
        return state, "the apply is complete; 0.12.19's error about leftovers was false"
    pruned = _modules(list(filter(gone, _empty(done.before.state))))
    return state, f"pruned the empty entries that 0.12.19 left in {pruned}{done.backup}"


def _confirm_alive(call: Call, modules: list[str]) -> tuple["document.State", str]:
    """Up to 0.12.10 a targeted apply says the same of a module that it rightly left alone."""
    if not (call.saved_plan or call.invocation.only("-target")):
        raise ShimError("this apply had no -target, so the error is not the known false one.")
    return stores.destination(call).read().state, (
        f"the targeted apply is complete, and the error about {notes.listed(sorted(modules))} was "
        "false: it still exists, outside the targets, until an apply without -target"
    )


def examine(call: Call, state: "document.State") -> list[Finding]:
    gone = _module_is_gone(call)
    if not (entries := list(filter(gone, _empty(state)))):
        return []
    problem = f"the state has empty entries of removed {_modules(entries)}"
    return [Finding(problem, edit=lambda state: _pruned(state, gone))]


FIX = Fix(
    id=ID,
    kind=STATE,
    summary='Finishes an apply that fails with "leftover module" or "orphan resource".',
    report="https://github.com/hashicorp/terraform/commit/a6cdfad590",
    versions={"terraform": ">=0.12.0,<=0.12.10 or ==0.12.19"},
    commands=on("apply", "destroy"),
    tested="replay",
    outlasts_its_releases=True,
    wrap=wrap,
    mends_errors=True,
    examine=examine,
)
