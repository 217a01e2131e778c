"""A state's outputs, as the release that the scripts were written for printed them."""

import re
from contextlib import suppress
from typing import Any

from tfshim import cache, files, notes
from tfshim.capabilities import HCL2
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.legacy import values, variables
from tfshim.process.call import Call

Outputs = dict[str, dict[str, Any]]  # as `output -json` gives them


def value(call: Call, outputs: Outputs, name: str) -> Any:
    stored = outputs[name].get("value")
    if not call.settings.scripts_predate(HCL2):
        return stored
    as_digits = not isinstance(stored, bool) or _is_written_bare(call, name, stored)
    return (
        values.stringly(stored, ("0", "1"))
        if as_digits and _variable(call, name)
        else values.stringly(stored)
    )


def _variable(call: Call, output: str) -> str:
    """The variable that an output passes on as it is."""
    block = config.root(call, "output").find("output", output)
    source = block.attributes["value"].source if block and "value" in block.attributes else ""
    found = re.fullmatch(r'(?:"\$\{)?var\.([\w-]+)(?:\}")?', source)
    return found[1] if found else ""


def _is_written_bare(call: Call, output: str, stored: bool) -> bool:
    """0.11 made "0" and "1" of a bool in a file. One from -var or TF_VAR_ stayed a word."""
    name, word = _variable(call, output), str(stored).lower()
    block = config.root(call, "variable").find("variable", name)
    written = (
        [block.attributes["default"].source] if block and "default" in block.attributes else []
    )
    for path in map(call.path, cache.listing(call.directory, (".tfvars",))):
        with suppress(ShimError, ValueError, RecursionError):
            written.append(str(variables.from_hcl(files.read_text(path)).get(name)))
    return word in written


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
