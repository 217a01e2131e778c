"""The objects and changes in what `show -json` prints, with every sensitive value marked."""

import functools
from collections.abc import Iterator
from typing import Any

from tfshim.ask import answer
from tfshim.capabilities import (
    PLAN_JSON_MARKS_EVERY_SECRET,
    SENSITIVE_VARIABLES,
    STATE_JSON_MARKS_EVERY_SECRET,
    Since,
)
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.legacy import flat, values
from tfshim.process.call import Call

Json = dict[str, Any]


def objects(call: Call, root: Json) -> list[flat.Object]:
    """Those in the root module of a state, and in all the modules below it."""
    marked = _Marks(call, STATE_JSON_MARKS_EVERY_SECRET)
    return [
        flat.Object(
            place,
            flat.attributes(
                entry.get("values"), marked(entry, entry, "values", "sensitive_values")
            ),
            entry.get("tainted", False),
        )
        for place, entry in _entries(root)
    ]


def changes(call: Call, document: Json) -> Iterator[flat.Change]:
    if document.get("errored"):
        raise ShimError("this plan failed")
    marked = _Marks(call, PLAN_JSON_MARKS_EVERY_SECRET)
    prior = document.get("prior_state", {}).get("values", {}).get("root_module", {})
    tainted = {place for place, entry in _entries(prior) if entry.get("tainted")}
    for entry in document.get("resource_changes", ()):
        change, place = entry["change"], _place(entry.get("module_address", ""), entry)
        if change.get("importing"):
            raise ShimError("it would import an object, which 0.11 had no sign for")
        before, after = (marked(entry, change, s, f"{s}_sensitive") for s in ("before", "after"))
        replaces_a_tainted = place in tainted and "create" in change["actions"]
        yield flat.Change(
            place,
            change["actions"],
            flat.attributes(change.get("before"), before),
            flat.attributes(change.get("after"), after, change.get("after_unknown")),
            [".".join(path) for path in change.get("replace_paths", ())],
            " (deposed)" if entry.get("deposed") else " (tainted)" * replaces_a_tainted,
        )


def _entries(module: Json) -> Iterator[tuple[Address, Json]]:
    for entry in module.get("resources", ()):
        if not entry.get("deposed_key"):
            yield _place(module.get("address", ""), entry), entry
    for child in module.get("child_modules", ()):
        yield from _entries(child)


class _Marks:
    """Before `complete`, it is left to the providers' schemas to say what is sensitive."""

    def __init__(self, call: Call, complete: Since) -> None:
        self._call, self._complete = call, call.binary.has(complete)

    def __call__(self, entry: Json, holder: Json, value: str, marks: str) -> Any:
        found = holder.get(marks)
        if not holder.get(value) or found is True:
            return found
        if found is None and self._call.binary.has(SENSITIVE_VARIABLES):
            raise ShimError("this release does not tell which values are sensitive")
        if self._complete:
            return found
        group = "resource_schemas" if entry["mode"] == "managed" else "data_source_schemas"
        schemas = (provider.get(group, {}).get(entry["type"]) for provider in self._providers)
        if not (blocks := [schema["block"] for schema in schemas if schema]):
            raise ShimError(f"no provider says which values of {entry['type']} are sensitive")
        return (found or {}) | {name: True for block in blocks for name in _holding_secrets(block)}

    @functools.cached_property
    def _providers(self) -> list[Json]:
        listed = values.decoded(answer(self._call, "providers", "schema", "-json"))
        return list(listed.get("provider_schemas", {}).values())


def _holding_secrets(block: Json) -> list[str]:
    """A block with one sensitive attribute is hidden as a whole."""
    members = block.get("attributes", {}) | block.get("block_types", {})
    return [
        name
        for name, member in members.items()
        if member.get("sensitive")
        or _holding_secrets(member.get("block") or member.get("nested_type") or {})
    ]


def _place(module: str, entry: Json) -> Address:
    key = entry.get("index")
    key = int(key) if isinstance(key, values.Number) else key
    steps = (address.parse(module) or Address()).module
    return Address(steps, entry["mode"], entry["type"], entry["name"], key)
