"""Comparing states by what they hold. Terraform reorders and reformats them at will."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from tfshim.binary import locks_out, terraform
from tfshim.capabilities import HCL2, PROVIDER_SOURCES
from tfshim.invocation.address import index
from tfshim.records import NamedTuple
from tfshim.state.document import Fields, Instance, Resource, Snapshot, State, emptied, field

# Terraform keeps these as they are. It may add, drop or reorder the rest of an instance.
_ESSENCE = ("status", "schema_version", "attributes", "attributes_flat")
Contents = dict[str, bytes]
# By id(). The states of one command share most of their resources, which are never changed.
_digests: dict[int, tuple[Resource, Contents]] = {}
MOST_REMEMBERED = 100_000


def contents(state: State) -> Contents:
    """A digest for each object, empty resource and output, by its address."""
    found = {f"output.{name}": _digest(value) for name, value in state.outputs.items()}
    for resource in state.resources:
        if not (known := _digests.get(id(resource))):
            known = _digests[id(resource)] = resource, _contents_of(resource)
        found |= known[1]
    if len(_digests) > MOST_REMEMBERED:
        _digests.clear()
    return found | _legacy_contents(state)


def _contents_of(resource: Resource) -> Contents:
    name, provider = str(resource.address), resource.provider.encode()
    found = {} if resource.instances else {f"{name} (empty)": b""}
    for key, fields in resource.instances:
        deposed = f" (deposed {field(fields, 'deposed', str, '')})" if "deposed" in fields else ""
        parts = [fields[part] for part in _ESSENCE if part in fields]
        found[name + index(key) + deposed] = provider + _digest(*parts)
    return found


def legacy_entries(state: State, part: str) -> Iterator[tuple[str, list[str], str, msgspec.Raw]]:
    """The "resources" or "outputs" of a 0.11 state: full name, module path, key and value."""
    for module in field(state.fields, "modules", list[Fields] | None, None) or []:
        path = field(module, "path", list[str], [])
        prefix = "".join(f"module.{name}." for name in path[1:]) + "output." * (part == "outputs")
        for key, value in (field(module, part, Fields | None, None) or {}).items():
            yield prefix + key, path, key, value


def _legacy_contents(state: State) -> Contents:
    entries = (*legacy_entries(state, "resources"), *legacy_entries(state, "outputs"))
    return {name: _digest(value) for name, _, _, value in entries}


def modern(name: str) -> str:
    """0.11 stores `r[1]` as `r.1`."""
    return re.sub(r"\.(\d+)$", r"[\1]", name)


def twin(name: str) -> str:
    """Terraform swaps `r` and `r[0]` when `count` comes or goes."""
    return name.removesuffix("[0]") if name.endswith("[0]") else name + "[0]"


class Object(NamedTuple):
    """What stays the same in an object when it moves, or is updated or upgraded."""

    type: str
    id: str

    @property
    def is_unique(self) -> bool:
        return self.id not in ("", "-", "none")  # as in `random_password`


class _Identified(msgspec.Struct):
    id: Any = None


Instances = dict[tuple[str, str], Instance]  # by address, and by key if the object is deposed


def instances(state: State) -> Instances:
    """The managed objects, in either format."""
    return {(name, found.deposed): found for name, _, found in _managed(state)}


def _managed(state: State) -> Iterator[tuple[str, str, Instance]]:
    for resource in (r for r in state.resources if r.address.mode == "managed"):
        name, kind = str(resource.address), resource.address.type
        yield from ((name + index(found.key), kind, found) for found in resource.instances)
    for name, _, key, value in legacy_entries(state, "resources"):
        if not key.startswith("data."):
            primary = field(field({"": value}, "", Fields, {}), "primary", Fields | None, None)
            yield modern(name), key.partition(".")[0], Instance(None, primary or {})


def objects(state: State) -> dict[str, Object]:
    """What identifies each managed object, by its address."""
    found = {}
    for name, kind, instance in _managed(state):
        # 0.11 keeps the id beside the attributes.
        own = (
            field(instance.fields, "id", Any, None)
            or (instance.attributes(_Identified) or _Identified()).id
        )
        deposed = f" (deposed {instance.deposed})" if instance.deposed else ""
        found[name + deposed] = Object(kind, str(own or ""))
    return found


def turnover(before: State, after: State) -> tuple[set[str], set[str]]:
    """The addresses that lost their object, and those that got one. A replacement is in both."""
    old, new = map(objects, unshared(before, after))
    if before.version != after.version:  # 0.11 gave a resource with `count = 1` no index
        old, new = ({n.removesuffix("[0]"): o for n, o in each.items()} for each in (old, new))
    return {n for n, _ in old.items() - new.items()}, {n for n, _ in new.items() - old.items()}


def layout(state: State) -> int:
    """Which generation of the format: 0.11's, 0.12's, or that with providers' sources."""
    if state.version < 4:
        return 0
    providers = {resource.provider for resource in state.resources}
    legacy = any(re.search(r"/-/|provider\.", provider) for provider in providers)
    writer = terraform(state.writer)
    return 1 if legacy or (writer.has(HCL2) and writer.lacks(PROVIDER_SOURCES)) else 2


def upgraded(before: State, after: State) -> bool:
    """Whether the release that wrote the one cannot read the other. A pull hides the old stamp."""
    if not (before.fields and after.fields):
        return False
    legacy = any("/-/" in resource.provider for resource in before.resources)
    return legacy or layout(before) < layout(after) or locks_out(before.writer, after.writer)


def as_before(now: State, old: Snapshot) -> State:
    """What to write over `now` so that it holds what the backup holds."""
    if not (old.state.fields and now.fields):
        return old.state if old.state.fields else emptied(now)
    if locks_out(old.state.writer, now.writer) or locks_out(now.writer, old.state.writer):
        return old.state._replace(verbatim=old.data)
    lineage = now.lineage or old.state.lineage
    return old.state._replace(writer=now.writer, serial=now.serial, lineage=lineage)


def same_objects(one: State, other: State) -> bool:
    return not any(turnover(one, other))


def _digest(*parts: msgspec.Raw) -> bytes:
    compact = msgspec.json.format(msgspec.json.encode(parts), indent=-1)
    return hashlib.sha256(compact).digest()


def differences(old: Contents, new: Contents) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def touched(before: State, after: State) -> list[str]:
    """The differences that an edit made. The resources that it passed on are not looked at."""
    return differences(*map(contents, unshared(before, after)))


def unshared(before: State, after: State) -> list[State]:
    """The two without the resources that they have in common."""
    shared = set(map(id, before.resources)).intersection(map(id, after.resources))
    own = ([r for r in s.resources if id(r) not in shared] for s in (before, after))
    return [s._replace(resources=tuple(r)) for s, r in zip((before, after), own, strict=True)]


def identity(state: State) -> str:
    """What tells this state from every other, and from itself after any write."""
    return f"{state.lineage} {state.serial} {fingerprint(contents(state))}"


def fingerprint(held: Contents) -> str:
    objects = sorted(item for item in held.items() if item[1])  # empty resources come and go
    return hashlib.sha256(msgspec.msgpack.encode(objects)).hexdigest()
