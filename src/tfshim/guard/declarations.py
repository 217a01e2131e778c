"""What the configuration says about the objects that a plan destroys."""

import os
import re

from tfshim.configuration import config
from tfshim.configuration.syntax import Block
from tfshim.guard import patterns
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.output.plan_text import PlannedChange
from tfshim.process.call import Call


class Declarations:
    """Those in the working directory, or in the `snapshot` that was unpacked from a saved plan."""

    def __init__(self, call: Call, snapshot: str = "") -> None:
        self.call, self.snapshot = call, snapshot
        self._chains: dict[tuple[str, ...], list[config.Module]] = {}
        self._facts: dict[str, tuple[bool | None, bool]] = {}

    def annotated(self, change: PlannedChange) -> PlannedChange:
        if not change.destroys:
            return change
        if (name := patterns.without_keys(change.address)) not in self._facts:
            place = address.parse(name) or _legacy_place(name)
            self._facts[name] = self._has_destroy_provisioner(place), self._is_removed(place)
        provisioned, removed = self._facts[name]
        return change._replace(
            provisioned=change.provisioned if provisioned is None else provisioned,
            removed=removed and change.action == "delete",
        )

    def want(self, change: PlannedChange) -> bool:
        """Whether the configuration is sure to have an instance at this address."""
        place = address.parse(change.address)
        if not place or not (block := self._block(place)):
            return False
        calls = (
            m.find("module", s.name) for m, s in zip(self._chain(place), place.module, strict=False)
        )
        if any(s.key is not None for s in place.module) or any(_count(c) != 1 for c in calls):
            return False
        return isinstance(index := place.key or 0, int) and index < _count(block)

    def _chain(self, place: Address) -> list[config.Module]:
        names = tuple(step.name for step in place.module)
        if names not in self._chains and self.snapshot:
            keys = (".".join(names[:depth]) for depth in range(len(names) + 1))
            folders = (os.path.join(self.snapshot, f"m-{key}") for key in keys)
            product = self.call.binary.product
            self._chains[names] = [config.load(f, product) for f in folders if os.path.isdir(f)]
        elif names not in self._chains:
            self._chains[names] = config.descend(self.call, names)
        return self._chains[names]

    def _block(self, place: Address) -> Block | None:
        chain = self._chain(place)
        return chain[-1].resource(place) if len(chain) > len(place.module) else None

    def _has_destroy_provisioner(self, place: Address) -> bool | None:
        """None if there is no block to tell."""
        if not (block := self._block(place)):
            return None
        found = (
            inner.attributes.get("when") for inner in block.blocks if inner.kind == "provisioner"
        )
        return any(when and (when.text or when.source) == "destroy" for when in found)

    def _is_removed(self, place: Address) -> bool:
        """A `removed` block in a downloaded module is its author's wish, and not the user's."""
        for depth, module in enumerate(self._chain(place)):
            name = str(place._replace(module=place.module[depth:]))
            for block in module.all("removed"):
                scope = block.attributes.get("from")
                if scope and patterns.remainder(name, scope.text or scope.source) is not None:
                    return True
            calling = (
                module.find("module", place.module[depth].name) if place.module[depth:] else None
            )
            if not (calling and (calling.text("source") or "").startswith(".")):
                break
        return False


def _count(block: Block | None) -> int:
    """How many instances a block is sure to have."""
    if not block or "for_each" in block.attributes:
        return 0
    if any("enabled" in inner.attributes for inner in block.blocks if inner.kind == "lifecycle"):
        return 0
    count = block.attributes.get("count")
    literal = re.fullmatch(r'"?(\d{1,9})"?', count.source if count else "1")
    return int(literal[1]) if literal else 0


def _legacy_place(name: str) -> Address:
    """0.11 allows names that start with a digit."""
    return address.from_steps(list(map(address.Step, name.split(".")))) or Address()
