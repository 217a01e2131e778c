"""States and plans as 0.11 printed them: one line for each attribute, with dots in its name."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.legacy import values
from tfshim.records import NamedTuple

_SYMBOLS = {"create": "  +", "delete": "  -", "update": "  ~", "read": " <=", "replace": "-/+"}
_UNKNOWN = "<computed>"
_NO_NEWS = ("data", "delete")


class Attribute(NamedTuple):
    text: str
    hidden: bool = False

    @property
    def shown(self) -> str:
        return values.HIDDEN if self.hidden else self.text


class Object(NamedTuple):
    place: Address
    attributes: dict[str, Attribute]
    tainted: bool = False


def attributes(value: Any, marks: Any, unknown: Any = None) -> dict[str, Attribute]:
    """`marks` and `unknown` have the value's shape, with true at each part that they mark."""
    return dict(sorted(_flattened("", value or {}, marks, unknown, True), key=_id_first))


def _id_first(pair: tuple[str, object]) -> tuple[bool, str]:
    return pair[0] != "id", pair[0]


def _flattened(
    name: str, value: Any, marks: Any, unknown: Any, is_a_block: bool = False
) -> Iterator[tuple[str, Attribute]]:
    if unknown is True:
        yield name, Attribute(_UNKNOWN)
    elif value is None:
        return
    elif marks is True:  # the keys of a sensitive map are secret too
        yield name or "id", Attribute(json.dumps(value, sort_keys=True), hidden=True)
    elif isinstance(value, list | dict):
        members = _members(value)
        keys = members.keys() | {key for key, item in _members(unknown).items() if item is True}
        start = f"{name}." if name else ""
        if not is_a_block:
            yield start + ("#" if isinstance(value, list) else "%"), Attribute(str(len(keys)))
        marked, unknowns = _members(marks), _members(unknown)
        for key in keys:
            block = isinstance(value, list) and isinstance(members.get(key), dict)
            item = members.get(key), marked.get(key), unknowns.get(key)
            yield from _flattened(start + key, *item, block)
    else:
        yield name, Attribute(values.stringly(value))


def _members(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(at): item for at, item in enumerate(value)}
    return value if isinstance(value, dict) else {}


def old_names(places: Iterable[Address]) -> dict[Address, Address]:
    """0.11 gave the one instance of a `count = 1` no index."""
    distinct = set(places)
    sizes = Counter(place.resource for place in distinct)
    return {p: p.resource if p.key == 0 and sizes[p.resource] == 1 else p for p in distinct}


def one_object(found: Object) -> str:
    """As `state show` printed it."""
    width = max(map(len, found.attributes), default=0)
    return "\n".join(f"{n:<{width}} = {a.shown.strip()}" for n, a in found.attributes.items())


def state(objects: list[Object], outputs: str) -> str:
    """As `show` printed it."""
    names = old_names(found.place for found in objects)
    modules: dict[tuple[int, str], dict[str, Object]] = {(0, ""): {}}
    for found in objects:
        place = names[found.place]
        path = ".".join(step.name + address.index(step.key) for step in place.module)
        key = f".{place.key}" if isinstance(place.key, int) else address.index(place.key)
        name = f"module.{path}." * bool(path) + str(place.resource._replace(module=())) + key
        modules.setdefault((len(place.module), path), {})[name] = found
    lines = []
    for _, members in sorted(modules.items()):
        for name in sorted(members):
            lines.append(f"{name}:{' (tainted)' * members[name].tainted}")
            lines += (f"  {key} = {item.shown}" for key, item in members[name].attributes.items())
        lines.append("")
    return "\n".join([*lines, *(["", "Outputs:", "", outputs] if outputs else [])]).rstrip("\n")


class Change(NamedTuple):
    place: Address
    actions: list[str]
    before: dict[str, Attribute]
    after: dict[str, Attribute]
    forcing: list[str]  # the names of the attributes that force a replacement
    remark: str = ""

    @property
    def action(self) -> str:
        action = (
            "replace" if sorted(self.actions) == ["create", "delete"] else "+".join(self.actions)
        )
        if action not in (*_SYMBOLS, "no-op"):
            raise ShimError(f"it would {self.actions[-1]} an object, which 0.11 had no sign for")
        return action


def plan(changes: list[Change]) -> str:
    """As `show PLAN` printed it."""
    names = old_names(change.place for change in changes)
    wanted = (c for c in changes if c.action != "no-op" and (c.place.mode, c.action) != _NO_NEWS)
    rows = [(change, _differences(change)) for change in sorted(wanted, key=_order)]
    width = max((len(name) for _, lines in rows for name in lines), default=0) + 1
    blocks = []
    for change, lines in rows:
        head = f"{_SYMBOLS[change.action]} {names[change.place]}{change.remark}"
        head += " (new resource required)" * (change.action == "replace")
        blocks.append(
            "\n".join([head, *(f"      {n + ':':<{width}} {t}" for n, t in lines.items())])
        )
    return "\n\n".join(blocks).strip() or "This plan does nothing."


def _order(change: Change) -> tuple[object, ...]:
    place = change.place
    key = place.key if isinstance(place.key, int) else -1
    module = str(Address(place.module))
    return len(place.module), module, place.mode, place.type, place.name, key, str(place)


def _differences(change: Change) -> dict[str, str]:
    if change.action == "delete":
        return {}
    if change.action in ("create", "read"):
        return {name: _quoted(new) for name, new in change.after.items()}
    lines, absent = {}, Attribute("")
    # What is sensitive on one side only is hidden on both, with all that is inside it.
    both = (*change.before.items(), *change.after.items())
    secrets = tuple(f"{name}." for name, item in both if item.hidden)
    before, after = change.before, dict(change.after)
    for name in [name for name, item in after.items() if item.text == _UNKNOWN]:
        if size := next((key for key in (f"{name}.#", f"{name}.%") if key in before), ""):
            before = {k: v for k, v in before.items() if k == size or not k.startswith(f"{name}.")}
            after[size] = after.pop(name)
    for name, _ in sorted((before | after).items(), key=_id_first):
        old, new = before.get(name, absent), after.get(name, absent)
        secret = old.hidden or new.hidden
        if name.startswith(secrets) or (old == new and change.action == "update"):
            continue
        sides = (_quoted(side._replace(hidden=secret)) for side in (old, new))
        forces = any(f"{name}.".startswith(f"{path}.") for path in (*change.forcing, "id"))
        if change.action == "replace" and forces and old != new:
            remark = " (forces new resource)"
        else:
            remark = " (attribute changed)" * (secret and old != new)
        lines[name] = " => ".join(sides) + remark
    return lines


def _quoted(item: Attribute) -> str:
    if item.text == _UNKNOWN:
        return item.text
    return item.shown if item.hidden else json.dumps(item.text, ensure_ascii=False)
