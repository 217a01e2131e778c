"""A plan's changes, from `show -json`."""

from typing import Any

import msgspec

from tfshim.ask import answer, early_variables
from tfshim.capabilities import SHOWS_PLANS_OF_ANY_STATE
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.plans import planfile
from tfshim.process.call import Call

_NULL = msgspec.Raw(b"null")
_exactly = msgspec.json.Decoder(float_hook=str)


class Values(msgspec.Struct):
    actions: list[str]
    before: msgspec.Raw = _NULL
    after: msgspec.Raw = _NULL
    after_unknown: msgspec.Raw = _NULL
    replace_paths: list[list[str | int]] = []

    @property
    def forcing(self) -> tuple[str, ...]:
        """The attributes that force a replacement."""
        return tuple(dict.fromkeys(str(path[0]) for path in self.replace_paths if path))


class ResourceChange(msgspec.Struct):
    address: str
    mode: str
    type: str
    change: Values
    previous_address: str = ""
    deposed: str = ""
    action_reason: str = ""


class PriorObject(msgspec.Struct):
    address: str
    mode: str
    index: str | int | None = None
    tainted: bool = False
    deposed_key: str = ""

    def full_address(self, module: str) -> str:
        """0.12 leaves out the module and the key."""
        name = self.address if self.address.startswith(module) else f"{module}.{self.address}"
        return name if name.endswith("]") else name + address.index(self.index)


class PriorModule(msgspec.Struct):
    address: str = ""
    resources: list[PriorObject] = []
    child_modules: "list[PriorModule]" = []


class PriorValues(msgspec.Struct):
    root_module: PriorModule = msgspec.field(default_factory=PriorModule)


class PriorState(msgspec.Struct):
    values: PriorValues = msgspec.field(default_factory=PriorValues)


class ConfiguredResource(msgspec.Struct):
    address: str
    provisioners: list[Any] = []


class ConfiguredModule(msgspec.Struct):
    resources: list[ConfiguredResource] = []
    module_calls: "dict[str, ModuleCall]" = {}


class ModuleCall(msgspec.Struct):
    module: ConfiguredModule = msgspec.field(default_factory=ConfiguredModule)


class Configuration(msgspec.Struct):
    root_module: ConfiguredModule = msgspec.field(default_factory=ConfiguredModule)


class Document(msgspec.Struct):
    format_version: str
    terraform_version: str = ""
    errored: bool = False
    planned_values: msgspec.Raw = _NULL
    resource_changes: list[ResourceChange] = []
    resource_drift: list[ResourceChange] = []
    prior_state: PriorState = msgspec.field(default_factory=PriorState)
    configuration: Configuration = msgspec.field(default_factory=Configuration)


def value(raw: msgspec.Raw) -> Any:
    return _exactly.decode(raw)


def changes(call: Call, path: str) -> list[ResourceChange]:
    """What the plan does to managed objects."""
    found = document(shown(call, path)).resource_changes
    return [item for item in found if item.mode == "managed" and item.change.actions != ["no-op"]]


def shown(call: Call, path: str) -> bytes:
    if not call.binary.has(SHOWS_PLANS_OF_ANY_STATE):
        path = planfile.detached(path)
    lines = answer(call, "show", "-json", *early_variables(call), path).splitlines()
    return max(lines, key=len, default=b"")  # the shorter lines are warnings


def document(text: bytes) -> Document:
    try:
        plan = msgspec.json.decode(text, type=Document)
    except (msgspec.DecodeError, RecursionError):
        raise ShimError("this is not the JSON of a plan.") from None
    if plan.format_version.partition(".")[0] not in ("0", "1"):
        raise ShimError(f"the plan has the format {plan.format_version[:20]}. Upgrade tfshim.")
    if not plan.resource_changes and plan.planned_values == _NULL:
        raise ShimError("this is the JSON of a state, and not of a plan.")
    return plan
