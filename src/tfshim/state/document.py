"""A state document. What is not edited stays raw, so numbers and unknown fields survive exactly."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address, Key, Step
from tfshim.libraries import uuid

Fields = dict[str, Raw]
Piece = bytes | memoryview
_RESOURCE_ORDER = ("module", "mode", "type", "name", "each", "provider")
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
        return str(field(self.fields, "deposed", str, ""))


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
            for instance in resource.instances:
                yield resource.address._replace(key=instance.key), instance

    def resource(self, target: Address) -> Resource | None:
        return next((r for r in self.resources if r.address == target.resource), None)

    def with_resources(self, resources: Iterable[Resource]) -> "State":
        """One that an edit rebuilt as it was stays the same object, and so keeps its text."""
        own = {resource.address: resource for resource in self.resources}
        kept = (old if (old := own.get(new.address, new)) == new else new for new in resources)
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
        read = [(_resource(_decoder(Fields).decode(text)), text) for text in texts]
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


def _resource(fields: Fields) -> Resource:
    module, mode, kind, name, each, provider = (field(fields, n, str, "") for n in _RESOURCE_ORDER)
    if not (mode and kind and name):
        raise ValueError("a resource without an address")
    instances = tuple(
        Instance(field(item, "index_key", int | str | None, None), item)
        for item in field(fields, "instances", list[Fields] | None, None) or []
    )
    rest = {k: v for k, v in fields.items() if k not in _RESOURCE_ORDER and k != "instances"}
    return Resource(Address(_module(module), mode, kind, name), provider, each, instances, rest)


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
        resources = (
            [memoryview(known[id(r)][1])] if id(r) in known else _resource_pieces(r)
            for r in state.resources
        )
        yield from _ending_in_list(members, "resources", resources, 0)
    else:
        yield _indented(members, 0)
    yield b"\n"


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
