"""What state and configuration know about keys. Each is read on the first question for it."""

import functools
import re
from collections import defaultdict

from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address, Key, Step
from tfshim.process.call import Call
from tfshim.state import stores


class KeyEvidence:
    def __init__(self, call: Call) -> None:
        self.call = call

    @functools.cached_property
    def _keys(self) -> dict[Address, set[Key]]:
        keys: dict[Address, set[Key]] = defaultdict(set)
        try:
            state = stores.readable(self.call).read().state
        except ShimError:  # Terraform is about to say why
            return keys
        for resource in state.resources:
            keys[resource.address].update(instance.key for instance in resource.instances)
            module = resource.address.module
            for depth, step in enumerate(module):
                keys[Address((*module[:depth], Step(step.name)))].add(step.key)
        return keys

    def stored(self, place: Address) -> set[Key]:
        return self._keys[place]

    def repetition(self, place: Address) -> str | None:
        found = self._repetitions(place)
        return None if found is None else next(iter(found), "")

    def written(self, place: Address) -> set[Key]:
        source = (self._repetitions(place) or {}).get("for_each", "")
        return set(map(address.unquote, re.findall(address.QUOTED, source)))

    def _repetitions(self, place: Address) -> dict[str, str] | None:
        invocation = self.call.invocation
        elsewhere = invocation.value("-state-out") not in ("", invocation.value("-state"))
        if invocation.command == "state mv" and elsewhere:
            return None  # that state belongs to a configuration that is not here
        block = config.block_of(self.call, place)
        if block is None:
            return None
        found = block.attributes
        return {name: found[name].source for name in ("count", "for_each") if name in found}
