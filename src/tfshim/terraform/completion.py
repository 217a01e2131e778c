"""The last lines of a 0.12 apply, which Terraform leaves out after any error."""

import re
from collections import Counter

from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Filter, WholeLines

_STEP = (
    r"(?m)^(?:module\.[^.\s]+\.)*+(?!data\.)[^\s\[]+(?:\[.*\])?(?: \(deposed[^)]*\))?: "
    r"(Creation|Modifications|Destruction) complete after "
)


def counting(steps: Counter[str]) -> Filter:
    """Count the finished steps while they are printed."""
    return WholeLines(lambda lines: steps.update(re.findall(_STEP, diagnostics.plain(lines))))


def ending(call: Call, steps: Counter[str], has_outputs: bool) -> bytes:
    from tfshim.terraform.ask import answer

    added, changed, destroyed = (steps[s] for s in ("Creation", "Modifications", "Destruction"))
    if call.invocation.command == "destroy":
        lines = [f"\nDestroy complete! Resources: {destroyed} destroyed."]
    else:
        counts = f"{added} added, {changed} changed, {destroyed} destroyed"
        lines = [f"\nApply complete! Resources: {counts}."]
        if has_outputs:
            written = call.invocation.value("-state-out") or call.invocation.value("-state")
            outputs = answer(
                call, "output", "-no-color", *([f"-state={written}"] if written else [])
            )
            lines.append("\nOutputs:\n\n" + outputs.decode(errors="replace").rstrip("\n"))
    style = "{}\n" if call.invocation.enabled("-no-color") else "\x1b[0m\x1b[1m\x1b[32m{}\x1b[0m\n"
    return "".join(map(style.format, lines)).encode()
