"""Comparing states by what they hold. Terraform reorders and reformats them at will."""

import hashlib

import msgspec

from tfshim.invocation.address import index
from tfshim.state.document import Fields, State, field

# Terraform keeps these as they are. It may add, drop or reorder the rest of an instance.
_ESSENCE = ("status", "schema_version", "attributes", "attributes_flat")
Contents = dict[str, bytes]


def contents(state: State) -> Contents:
    """A digest for each object, empty resource and output, by its address."""
    found = {f"output.{name}": _digest(value) for name, value in state.outputs.items()}
    for resource in state.resources:
        name, provider = str(resource.address), resource.provider.encode()
        if not resource.instances:
            found[f"{name} (empty)"] = b""
        for instance in resource.instances:
            deposed = f" (deposed {instance.deposed})" if "deposed" in instance.fields else ""
            parts = (instance.fields[part] for part in _ESSENCE if part in instance.fields)
            found[name + index(instance.key) + deposed] = provider + _digest(*parts)
    return found | _legacy_contents(state)


def _legacy_contents(state: State) -> Contents:
    found = {}
    for module in field(state.fields, "modules", list[Fields] | None, None) or []:
        prefix = "".join(f"module.{name}." for name in field(module, "path", list[str], [])[1:])
        for part, label in (("resources", ""), ("outputs", "output.")):
            for name, value in (field(module, part, Fields | None, None) or {}).items():
                found[prefix + label + name] = _digest(value)
    return found


def _digest(*parts: msgspec.Raw) -> bytes:
    compact = msgspec.json.format(msgspec.json.encode(parts), indent=-1)
    return hashlib.sha256(compact).digest()


def differences(old: Contents, new: Contents) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def touched(before: State, after: State) -> list[str]:
    """The differences that an edit made. The resources that it passed on are not looked at."""
    shared = set(map(id, before.resources)).intersection(map(id, after.resources))
    rest = (
        s.with_resources(r for r in s.resources if id(r) not in shared) for s in (before, after)
    )
    return differences(*map(contents, rest))


def identities(state: State) -> set[tuple[str, bytes]]:
    """Each object by its address and id, which stay when its other attributes change."""
    attributes = (
        (p, field(i.fields, "attributes", Fields | None, None) or {}) for p, i in state.objects()
    )
    found = {(str(place), bytes(values.get("id", b""))) for place, values in attributes}
    return found | {(name, b"") for name in _legacy_contents(state)}


def identity(state: State) -> str:
    """What tells this state from every other, and from itself after any write."""
    return f"{state.lineage} {state.serial} {fingerprint(contents(state))}"


def fingerprint(held: Contents) -> str:
    objects = sorted(item for item in held.items() if item[1])  # empty resources come and go
    return hashlib.sha256(msgspec.msgpack.encode(objects)).hexdigest()
