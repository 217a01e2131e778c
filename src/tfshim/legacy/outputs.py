"""A state's outputs, as the release that the scripts were written for printed them."""

import re
from typing import Any

from tfshim import notes
from tfshim.capabilities import HCL2
from tfshim.configuration import config
from tfshim.legacy import values
from tfshim.process.call import Call

Outputs = dict[str, dict[str, Any]]  # as `output -json` gives them


def value(call: Call, outputs: Outputs, name: str) -> Any:
    """0.11 made "0" and "1" of a bool that was written in the configuration."""
    stored = outputs[name].get("value")
    if not call.settings.scripts_predate(HCL2):
        return stored
    block = config.root(call, "output").find("output", name)
    source = block.attributes["value"].source if block and "value" in block.attributes else ""
    written = re.fullmatch(r'true|false|(?:"\$\{)?var\.[\w-]+(?:\}")?', source)
    return values.stringly(stored, ("0", "1")) if written else values.stringly(stored)


def listed(call: Call, outputs: Outputs) -> str:
    """One `NAME = VALUE` for each. A sensitive one is hidden, though 0.11 often showed it."""
    layout = values.named_as_of_0_11 if call.settings.scripts_predate(HCL2) else values.as_of_0_13
    shown = {
        name: values.HIDDEN if entry["sensitive"] else layout(value(call, outputs, name))
        for name, entry in outputs.items()
    }
    return "\n".join(f"{name} = {shown[name]}" for name in sorted(shown)).strip()


def sensitive(outputs: Outputs) -> list[str]:
    return sorted(name for name, entry in outputs.items() if entry["sensitive"])


def but_for(hidden: list[str], where: str) -> str:
    """The end of a note, which tells a script's owner what 0.11 would have shown."""
    return f", but with {notes.listed(hidden)} hidden as sensitive. Use {where}" if hidden else ""
