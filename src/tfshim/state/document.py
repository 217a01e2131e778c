"""A state document. What is not edited stays raw, so numbers and unknown fields survive exactly."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

import msgspec
from msgspec import Raw

from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address, Key, Step
from tfshim.libraries import uuid
from tfshim.records import NamedTuple

Fields = dict[str, Raw]
Piece = bytes | memoryview
_RESOURCE_ORDER = ("module", "mode", "type", "name", "each", "provider")
BATCH = 32
_latest: dict[int, tuple["Resource", Raw]] = {}  # by the hash of the text
_decoder = functools.cache(msgspec.json.Decoder)


def field(fields: Fields, name: str, kind: Any, default: Any) -> Any:
    try:
        return _decoder(kind).decode(fields[name]) if name in fields else default
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise _invalid("the state") from None


def _invalid(origin: str) -> ShimError:
    return ShimError(
        f"{origin} is not valid Terraform state, so tfshim left it alone. "
        "Restore it from a backup (see `tfshim history`)."
    )


def raw(value: object) -> Raw:
    return Raw(msgspec.json.encode(value))


class Instance(NamedTuple):
    """One object. A deposed object is another Instance with the same key."""

    key: Key
    fields: Fields

    @property
    def deposed(self) -> str:
        return str(field(self.fields, "deposed", str, "")) if "deposed" in self.fields else ""

    @property
    def tainted(self) -> bool:
        as_of_0_11 = field(self.fields, "tainted", bool, False)
        return bool(as_of_0_11 or field(self.fields, "status", str, "") == "tainted")

    @property
    def values(self) -> dict[str, Any]:
        return dict(self.attributes(dict[str, Any]) or {})

    def attributes(self, kind: Any) -> Any:
        part = "attributes" if "attributes" in self.fields else "attributes_flat"
        return field(self.fields, part, kind | None, None)


class Resource(NamedTuple):
    address: Address
    provider: str
    each: str  # "list", "map" or nothing; only 0.12 writes it
    instances: tuple[Instance, ...]
    fields: Fields


class State(NamedTuple):
    version: int  # of the format: 3 up to 0.11, whose resources stay raw in `fields`, then 4
    writer: str
    serial: int
    lineage: str
    resources: tuple[Resource, ...]
    fields: Fields
    # By id(), each resource as it was read, with its text. One that no edit replaced keeps that.
    originals: Mapping[int, tuple[Resource, Raw]] = MappingProxyType({})
    verbatim: bytes = b""  # if set, this is written, to give an old release its own file back

    def objects(self) -> Iterator[tuple[Address, Instance]]:
        for resource in self.resources:
            place = resource.address[:-1]
            for instance in resource.instances:
                yield Address(*place, instance.key), instance

    def resource(self, target: Address) -> Resource | None:
        return next((r for r in self.resources if r.address == target.resource), None)

    def with_resources(self, resources: Iterable[Resource]) -> "State":
        """One that an edit rebuilt as it was stays the same object, and so keeps its text."""
        wanted = list(resources)
        same = set(map(id, wanted))
        gone = {r.address: r for r in self.resources if id(r) not in same}
        kept = (
            (old if (old := gone.get(r.address, r)) == r else r for r in wanted) if gone else wanted
        )
        return self._replace(resources=tuple(kept))

    @property
    def outputs(self) -> Fields:
        return dict(field(self.fields, "outputs", Fields | None, None) or {})


ABSENT = State(4, "", 0, "", (), {})


def blank(writer: str) -> State:
    return State(4, writer, 0, str(uuid.uuid4()), (), {"outputs": raw({})})


def emptied(state: State) -> State:
    root = {"path": ["root"], "outputs": {}, "resources": {}, "depends_on": []}
    fields = {"outputs": raw({})} if state.version >= 4 else {"modules": raw([root])}
    return state._replace(resources=(), fields=fields)


class Snapshot(NamedTuple):
    data: bytes
    state: State


@functools.lru_cache(maxsize=1)  # the fixes of one command read the same state in turn
def decode(data: bytes, origin: str = "the state") -> State:
    if not data or data.isspace():
        return ABSENT
    try:
        fields = _decoder(Fields).decode(data)
        version = field(fields, "version", int, None)
        if version not in (1, 2, 3, 4):
            raise ValueError("no known format version")
        texts = field(fields, "resources", list[Raw] | None, None) or []
        read = _resources(texts)
        return State(
            version,
            field(fields, "terraform_version", str, ""),
            field(fields, "serial", int, 0),
            field(fields, "lineage", str, ""),
            tuple(resource for resource, _ in read),
            fields,
            {id(pair[0]): pair for pair in read},
        )
    except (ShimError, ValueError, RecursionError, msgspec.DecodeError):
        raise _invalid(origin) from None


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    mode: str
    type: str
    name: str
    module: str = ""
    each: str = ""
    provider: str = ""
    instances: list[Fields] | None = None


def _resources(texts: list[Raw]) -> list[tuple[Resource, Raw]]:
    """A command reads a state before and after a small change, and most of the text is the same."""
    global _latest
    earlier, entries = _latest, _decoder(_Entry).decode
    keys, read, _latest = _decoder(int | str | None).decode, [], {}
    for text in texts:
        pair = earlier.get(checksum := hash(bytes(text)))
        if not pair or pair[1] != text:
            try:
                entry, rest = entries(text), Fields()
            except msgspec.ValidationError:
                entry, rest = _with_unknown_fields(text)
            if not (entry.mode and entry.type and entry.name):
                raise ValueError("a resource without an address")
            place = Address(_module(entry.module), entry.mode, entry.type, entry.name)
            instances = [
                Instance(keys(item["index_key"]) if "index_key" in item else None, item)
                for item in entry.instances or ()
            ]
            pair = Resource(place, entry.provider, entry.each, tuple(instances), rest), text
        read.append(pair)
        _latest[checksum] = pair
    return read


def _with_unknown_fields(text: Raw) -> tuple[_Entry, Fields]:
    fields = _decoder(Fields).decode(text)
    known = {name: fields.pop(name) for name in _Entry.__struct_fields__ if name in fields}
    return _decoder(_Entry).decode(raw(known)), fields


@functools.lru_cache(maxsize=4096)
def _module(text: str) -> tuple[Step, ...]:
    parsed = address.parse(text) if text else Address()
    if parsed is None or parsed.mode:
        raise ValueError("not a module address")
    return parsed.module


def encode(state: State) -> bytes:
    return b"".join(pieces(state))


def pieces(state: State) -> Iterator[Piece]:
    """The document as indented JSON, a piece at a time, so that it is never in memory twice."""
    if state.verbatim:
        yield state.verbatim
        return
    head = {"version": state.version, "terraform_version": state.writer or None}
    head |= {"serial": state.serial, "lineage": state.lineage}
    members: dict[str, object] = {name: value for name, value in head.items() if value is not None}
    members |= {name: value for name, value in state.fields.items() if name not in head}
    if state.version >= 4:
        members.pop("resources", None)
        known = state.originals
        # Those that no edit replaced go in batches, since each piece costs a step in Python.
        resources = (
            [b",\n    ".join(known[id(r)][1] for r in batch)]
            if is_known
            else _resource_pieces(batch[0])
            for is_known, batch in _batches(state.resources, known)
        )
        yield from _ending_in_list(members, "resources", resources, 0)
    else:
        yield _indented(members, 0)
    yield b"\n"


def _batches(
    resources: tuple[Resource, ...], known: Mapping[int, tuple[Resource, Raw]]
) -> Iterator[tuple[bool, list[Resource]]]:
    for is_known, run in itertools.groupby(resources, lambda resource: id(resource) in known):
        while batch := list(itertools.islice(run, BATCH if is_known else 1)):
            yield is_known, batch


def _resource_pieces(resource: Resource) -> Iterator[Piece]:
    module, mode, kind, name, _ = resource.address
    values = (str(Address(module)), mode, kind, name, resource.each, resource.provider)
    known = {name: value for name, value in zip(_RESOURCE_ORDER, values, strict=True) if value}
    instances = ([_indented(_instance_fields(instance), 4)] for instance in resource.instances)
    return _ending_in_list({**known, **resource.fields}, "instances", instances, 2)


def _instance_fields(instance: Instance) -> dict[str, object]:
    rest = {name: value for name, value in instance.fields.items() if name != "index_key"}
    return {**rest} if instance.key is None else {"index_key": instance.key, **rest}


def _ending_in_list(
    members: dict[str, object], name: str, items: Iterable[Iterable[Piece]], depth: int
) -> Iterator[Piece]:
    opening, _, closing = _indented(members | {name: []}, depth).rpartition(b"[]")
    yield opening + b"["
    margin, comma = b"\n" + b"  " * (depth + 1), b""
    for item in items:
        yield comma + margin + b"  "
        yield from item
        comma = b","
    yield (margin if comma else b"") + b"]" + closing


def _indented(members: dict[str, object], depth: int) -> bytes:
    text = msgspec.json.format(msgspec.json.encode(members), indent=2)
    return text.replace(b"\n", b"\n" + b"  " * depth)
