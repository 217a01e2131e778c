"""Exact tests for whether a fault would strike. Each returns what it has found, or nothing."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from tfshim import cache, files, notes
from tfshim.configuration import config, syntax
from tfshim.configuration.syntax import Block
from tfshim.errors import ShimError
from tfshim.fixes import first_plan_twice
from tfshim.guard import patterns
from tfshim.invocation import address
from tfshim.invocation.address import Address, Step
from tfshim.invocation.parse import flag
from tfshim.plans import planfile
from tfshim.process.call import Call
from tfshim.releases import constraints, required
from tfshim.state import document, rehearsal, stale, stores


def _state(call: Call) -> "document.State":
    """One that cannot be read shows no trigger, and Terraform is about to say why."""
    with suppress(ShimError):
        return stores.readable(call).read().state
    return document.ABSENT


def _stored(call: Call) -> set[Address]:
    return {place for place, _ in _state(call).objects()}


def _place(block: Block, argument: str) -> Address | None:
    found = block.attributes.get(argument)
    return address.parse(found.text or found.source) if found else None


def _planned(call: Call, actions: list[str]) -> set[str] | None:
    """The addresses that get these actions: in the saved plan, or in a plan on a copy."""
    if call.saved_plan:
        if not (made := planfile.summary(call.saved_plan)):
            return None
        taken = {change.address for change in made.taken if change.destroys}
        return {*made.created} - taken if actions == ["create"] else taken - {*made.created}
    planning = call.invocation.without("-auto-approve", "-backup", "-state-out")
    destroy = [flag("-destroy")] * (call.invocation.command == "destroy")
    with suppress(ShimError):
        changes = rehearsal.rehearse(call.with_invocation(planning, *destroy), _state(call))
        return {change.address for change in changes if change.change.actions == actions}
    return None


def _among_the_planned(call: Call, actions: list[str], scopes: list[Address]) -> str:
    """The scopes in which the plan does this. With no plan to be had, any of them may be."""
    planned = _planned(call, actions) if scopes else None
    names = [*(planned or ()), *map(patterns.without_keys, planned or ())]
    hit = (
        s for s in scopes if planned is None or any(patterns.is_within(n, [str(s)]) for n in names)
    )
    return notes.listed(hit)


def _imports(module: "config.Module") -> dict[Address, Block]:
    """Under `for_each` there is no telling which instances are meant."""
    single = (block for block in module.all("import") if "for_each" not in block.attributes)
    return {to: block for block in single if (to := _place(block, "to"))}


def _pending_imports(call: Call) -> dict[Address, Block]:
    targets = _imports(config.root(call, "import"))
    stored = _stored(call) if targets else set()
    return {to: block for to, block in targets.items() if to not in stored}


def _expressions(module: "config.Module") -> Iterator[tuple[str, str]]:
    for block in (each for outer in module.blocks for each in (outer, *outer.blocks)):
        yield from ((name, value.source) for name, value in block.attributes.items())


def import_in_a_child_module(call: Call) -> str:
    inner = [
        to._replace(module=(*map(Step, names), *to.module), key=None)
        for names, module in config.tree(call, "module|import")
        for to in (_imports(module) if names else ())
    ]
    stored = _still_stored(call, inner)
    return _among_the_planned(call, ["create"], [to for to in inner if to not in stored])


def import_into_a_missing_module(call: Call) -> str:
    inner = (to for to in _pending_imports(call) if to.module)
    return notes.listed(to for to in inner if config.declares(call, Address(to.module)) is False)


def import_with_an_empty_id(call: Call) -> str:
    """Where the id is computed, a plan shows it: the object is created and not imported."""
    pending = _pending_imports(call).items()
    doubtful = {str(to) for to, b in pending if "id" in b.attributes and not b.text("id")}
    return (
        notes.listed(sorted(doubtful & (_planned(call, ["create"]) or set()))) if doubtful else ""
    )


def import_in_a_destroy(call: Call) -> str:
    """The plan shows it, as the destruction of what the state does not have."""
    made = planfile.summary(call.saved_plan) if call.saved_plan else None
    if not (call.destroys or (made and made.destroys)) or not (stored := _stored(call)):
        return ""
    blocks = config.root(call, "import").all("import")
    if not (pending := _pending_imports(call)) and not any(
        "for_each" in b.attributes for b in blocks
    ):
        return ""
    if (planned := _planned(call, ["delete"])) is None:
        return notes.listed(pending)
    named = " ".join(block.attributes["to"].source for block in blocks if "to" in block.attributes)
    strangers = filter(None, map(address.parse, sorted(planned - set(map(str, stored)))))
    return notes.listed(place for place in strangers if f"{place.type}.{place.name}" in named)


def replacement_without_a_refresh(call: Call) -> str:
    if call.invocation.enabled("-refresh", True) or call.saved_plan or call.destroys:
        return ""
    marked = {
        str(place)
        for place, found in _state(call).objects()
        if document.field(found.fields, "create_before_destroy", bool, False)
    }
    replaced = marked and _planned(call, ["delete", "create"])
    return notes.listed(sorted(marked & (replaced or set())))


def _still_stored(call: Call, scopes: list[Address]) -> list[Address]:
    names = [patterns.without_keys(str(place)) for place in _stored(call)] if scopes else []
    return [s for s in scopes if any(patterns.is_within(name, [str(s)]) for name in names)]


def _removed_with_a_provisioner(call: Call) -> Iterator[tuple[bool, Address]]:
    """Whether the block is in a child module, and what it names."""
    for names, module in config.tree(call, "module|removed"):
        for block in module.all("removed"):
            place = _place(block, "from")
            if place and any(inner.kind == "provisioner" for inner in block.blocks):
                yield bool(names), place._replace(module=(*map(Step, names), *place.module))


def removed_from_a_module(call: Call) -> str:
    found = [p for inside, p in _removed_with_a_provisioner(call) if p.module and not inside]
    return _among_the_planned(call, ["delete"], _still_stored(call, found))


def removed_inside_a_module(call: Call) -> str:
    found = [place for inside, place in _removed_with_a_provisioner(call) if inside]
    return _among_the_planned(call, ["delete"], _still_stored(call, found))


def move_of_nested_modules(call: Call) -> str:
    sources = (_place(block, "from") for block in config.root(call, "moved").all("moved"))
    if not (modules := [place for place in sources if place and not place.mode]):
        return ""
    deeper = {str(Address(place.module[:-1])) for place in _stored(call)}
    return notes.listed(m for m in modules if any(patterns.is_within(d, [str(m)]) for d in deeper))


def trigger_on_no_attribute(call: Call) -> str:
    if call.destroys or call.invocation.only("-refresh-only", "-target"):
        return ""
    wanted = {
        (names, kind, name, attribute)
        for names, module in config.tree(call, "module|replace_triggered_by")
        for argument, source in _expressions(module)
        if argument == "replace_triggered_by"
        for kind, name, attribute in re.findall(
            r"(?<![\w.-])(?!each\.|count\.)([\w-]+)\.([\w-]+)(?:\[[^\]]*\])?\.([\w-]+)",
            re.sub(r"(?m)(#|//).*$|(?s:/\*.*?\*/)", "", source),
        )
    }
    stored = {
        (tuple(step.name for step in place.module), place.type, place.name): found
        for place, found in (_state(call).objects() if wanted else ())
    }
    doubtful = [
        (kind, name, attribute)
        for names, kind, name, attribute in sorted(wanted)
        if (found := stored.get((names, kind, name))) and attribute not in found.values
    ]
    # A stored object can lack an attribute that its provider has gained since.
    schemas = stale.schemas(call) if doubtful else {}
    return notes.listed(
        f"{kind}.{name}.{attribute}"
        for kind, name, attribute in doubtful
        if (schema := schemas.get(("managed", kind)))
        and attribute not in schema.get("attributes", {}) | schema.get("block_types", {})
    )


def whole_module_without_outputs(call: Call) -> str:
    modules = dict(config.tree(call))
    repeated = (
        (modules[names[:-1]], names)
        for names, module in modules.items()
        if names and not (module.all("output") or module.unread)
    )
    counted = [
        Address(tuple(map(Step, names)))
        for parent, names in repeated
        if (block := parent.find("module", names[-1]))
        and {"count", "for_each"} & block.attributes.keys()
        for argument, source in _expressions(parent)
        if re.search(rf"(length|keys)\(\s*module\.{names[-1]}\s*\)", source)
        or (argument == "for_each" and source == f"module.{names[-1]}")
    ]
    # With no instances, a length of 0 is right.
    return notes.listed(_still_stored(call, counted)) or _among_the_planned(
        call, ["create"], counted
    )


def empty_yaml_file(call: Call) -> str:
    paths = (
        os.path.join(module.directory if in_module else call.directory, name)
        for _, module in config.tree(call, "module|yamldecode")
        for _, source in _expressions(module)
        for in_module, name in re.findall(
            r'yamldecode\(file\("(\$\{path\.module\}/)?([^"$]+)"', source
        )
    )
    empty = r"(?:\s|#.*)*+(?:---|null|~)(?:\s|#.*|null|~)*+"
    found = (p for p in paths if os.path.isfile(p) and re.fullmatch(empty, files.read_text(p)))
    return notes.listed(found)


def ignore_all_in_an_override(call: Call) -> str:
    ignoring = {True: set[str](), False: set[str]()}
    for names, module in config.tree(call, "module"):
        for path in config.paths(module.directory, call.binary.product):
            for block in config.blocks_in(path, "ignore_changes"):
                said = (inner.attributes.get("ignore_changes") for inner in block.blocks)
                if any(value and (value.text or value.source) == "all" for value in said):
                    place = ".".join((*(f"module.{name}" for name in names), *block.labels))
                    ignoring[config.is_override(os.path.basename(path))].add(place)
    return notes.listed(sorted(ignoring[True] - ignoring[False]))


def unmet_required_version(call: Call) -> str:
    wanted = required.with_modules(call.directory, call.binary.product, cache.Inputs())
    unmet = wanted and not constraints.allows(wanted, call.binary.version)
    return f"required_version is {wanted}" if unmet else ""


def variables_among_the_tests(call: Call) -> str:
    names = cache.listing(call.path("tests"), (".tfvars", ".tfvars.json"))
    automatic = (name for name in names if re.match(r"(terraform|.*\.auto)\.tfvars", name))
    return "" if call.saved_plan else notes.listed(f"tests/{name}" for name in automatic)


def enforced_without_encryption(call: Call) -> str:
    block = config.setting(call, "encryption")
    tree = syntax.parse(block.source if block else call.getenv("TF_ENCRYPTION"))
    inner = (syntax.read_hcl(syntax.text_of(node))[0] for node in syntax.find(tree, "block"))
    sources = (
        {name: value.source for name, value in each.attributes.items()}
        for blocks in inner
        for each in blocks
        if each.kind == "state"
    )
    found = any(
        s.get("enforced") == "true" and ".unencrypted." in s.get("method", "") for s in sources
    )
    return "the `state` block of the encryption" * found


def first_plan_over_a_state(call: Call) -> str:
    appeared = call.saved_plan and first_plan_twice.state_since(call)
    return "the plan is from before there was a state" if appeared else ""


def empty_workspace_name(call: Call) -> str:
    return "the name is empty" * (call.invocation.operands[:1] == [""])
