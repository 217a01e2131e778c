"""Scripts for 0.11 grep `show` and `state show` for lines such as `tags.Name = web`.

From 0.12 on these print nested blocks with quoted strings, and the grep finds nothing. The shim
prints the old layout. What Terraform hides as sensitive stays hidden, though 0.11 showed it.
"""

from tfshim import notes
from tfshim.ask import answer, early_variables
from tfshim.capabilities import JSON_HAS_EVERY_MODULE
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Result, Run, on
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.invocation.parse import VARIABLE_FLAGS
from tfshim.legacy import flat, outputs, shown, values
from tfshim.plans import plan, planfile
from tfshim.process import step_outputs
from tfshim.state import stores

ID = "legacy-show"


def when(call: Call) -> bool:
    invocation = call.invocation
    if invocation.command == "show":
        plain = not invocation.without("-no-color", *VARIABLE_FLAGS).flags
        return plain and len(invocation.operands) <= 1
    plain = not invocation.without("-no-color", "-state", *VARIABLE_FLAGS).flags
    return plain and len(invocation.operands) == 1 and bool(address.parse(invocation.operands[0]))


def wrap(call: Call, run: Run) -> Result:
    try:
        printed = _one_object(call) if call.invocation.command == "state show" else _all(call)
    except ShimError as error:
        if (result := run(call)).status:
            return result
        return result.with_note(ID, f"this is today's layout, as the old one failed: {error}")
    if printed is None:
        return run(call)
    text, hidden = printed
    said = f"printed this as Terraform {call.settings.written_for} did"
    said += outputs.but_for(hidden, "an output, or `show -json`")
    done = Result(0).with_note(ID, said).with_output(f"{text}\n".encode() if text else b"")
    return step_outputs.answered_by_the_shim(call, done)


def _state(call: Call, *file: str) -> "tuple[list[flat.Object], outputs.Outputs] | None":
    """None where there is no state at all."""
    store = stores.FileStore(call, call.path(*file)) if file else stores.source(call)
    document = values.decoded(answer(call, "show", "-json", *early_variables(call), *file))
    if "values" not in document:
        return ([], {}) if store.read().data else None
    objects = shown.objects(call, document["values"].get("root_module", {}))
    if not call.binary.has(JSON_HAS_EVERY_MODULE):
        stored = {place for place, each in store.read().state.objects() if not each.deposed}
        if len(objects) < len(stored):
            raise ShimError("this release leaves some modules out of `show -json`")
    return objects, document["values"].get("outputs", {})


def _hidden(objects: "list[flat.Object]") -> list[str]:
    """Only the names at the top: a key inside a map is itself a value from state."""
    names = (n for found in objects for n, item in found.attributes.items() if item.hidden)
    return [name.partition(".")[0] for name in names]


def _all(call: Call) -> tuple[str, list[str]]:
    file = call.invocation.operands
    if file and (planfile.is_plan(call.path(*file)) or planfile.is_encrypted(call.path(*file))):
        document = values.decoded(plan.shown(call, call.path(*file)))
        return flat.plan(list(shown.changes(call, document))), []
    if (state := _state(call, *file)) is None:
        return "No state.", []
    objects, stored = state
    text = flat.state(objects, outputs.listed(call, stored))
    return text, _hidden(objects) + outputs.sensitive(stored)


def _one_object(call: Call) -> tuple[str, list[str]] | None:
    """None where 0.11 failed, and Terraform's own error will do."""
    wanted, store = address.parse(call.invocation.operands[0]) or Address(), stores.source(call)
    if (state := _state(call, *[store.location] * bool(store.flags))) is None:
        return None
    found = [each for each in state[0] if _names(wanted, each.place)]
    if not found:
        notes.note(ID, f"the state has no {wanted}, which the script expects to print nothing")
    return None if found[1:] else ("".join(map(flat.one_object, found)), _hidden(found))


def _names(wanted: Address, place: Address) -> bool:
    if not wanted.mode:
        return place.module[: len(wanted.module)] == wanted.module
    return wanted in (place, place.resource)


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary='With `written_for = "0.11"`: prints a state, an object or a saved plan as it did.',
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.12"},
    commands=on("show", "state show"),
    when=when,
    wrap=wrap,
)
