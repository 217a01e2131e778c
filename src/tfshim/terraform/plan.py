"""A plan's changes, from `show -json`."""

from typing import Any

import msgspec

from tfshim.errors import ShimError
from tfshim.terraform import planfile
from tfshim.terraform.ask import answer, early_variables
from tfshim.terraform.call import Call

_NULL = msgspec.Raw(b"null")
_exactly = msgspec.json.Decoder(float_hook=str)


class Values(msgspec.Struct):
    actions: list[str]
    before: msgspec.Raw = _NULL
    after: msgspec.Raw = _NULL
    after_unknown: msgspec.Raw = _NULL
    replace_paths: list[list[str | int]] = []


class ResourceChange(msgspec.Struct):
    address: str
    mode: str
    type: str
    change: Values
    previous_address: str = ""
    deposed: str = ""
    action_reason: str = ""


class _Plan(msgspec.Struct):
    format_version: str
    resource_changes: list[ResourceChange] = []


def value(raw: msgspec.Raw) -> Any:
    return _exactly.decode(raw)


def changes(call: Call, path: str) -> list[ResourceChange]:
    """What the plan does to managed objects."""
    return decode(shown(call, path))


def shown(call: Call, path: str) -> bytes:
    if not call.binary.since("1.1"):
        path = planfile.detached(path)
    lines = answer(call, "show", "-json", *early_variables(call), path).splitlines()
    return max(lines, key=len, default=b"")  # warnings can come with it


def decode(line: bytes) -> list[ResourceChange]:
    try:
        plan = msgspec.json.decode(line, type=_Plan)
    except (msgspec.DecodeError, RecursionError):
        raise ShimError("`terraform show -json` printed no plan that tfshim can read.") from None
    if plan.format_version.partition(".")[0] not in ("0", "1"):
        raise ShimError(f"the plan has the format {plan.format_version}. Upgrade tfshim.")
    return [
        found
        for found in plan.resource_changes
        if found.mode == "managed" and found.change.actions != ["no-op"]
    ]
