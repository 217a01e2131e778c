"""A plan's changes, from `show -json`."""

from typing import Any

import msgspec

from tfshim.capabilities import SHOWS_PLANS_OF_ANY_STATE
from tfshim.errors import ShimError
from tfshim.plans import planfile
from tfshim.process.ask import answer, early_variables
from tfshim.process.call import Call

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
    if not call.binary.has(SHOWS_PLANS_OF_ANY_STATE):
        path = planfile.detached(path)
    lines = answer(call, "show", "-json", *early_variables(call), path).splitlines()
    return max(lines, key=len, default=b"")  # the shorter lines are warnings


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
