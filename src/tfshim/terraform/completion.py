"""The last lines of a 0.12 apply, which Terraform leaves out after any error."""

import re

from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call


def ending(call: Call, stdout: bytes, has_outputs: bool) -> bytes:
    from tfshim.terraform.ask import answer

    steps = re.findall(
        r"(?m)^(?:module\.[^.\s]+\.)*+(?!data\.)[^\s\[]+(?:\[.*\])?(?: \(deposed[^)]*\))?: "
        r"(Creation|Modifications|Destruction) complete after ",
        diagnostics.plain(stdout),
    )
    added, changed, destroyed = map(steps.count, ("Creation", "Modifications", "Destruction"))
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
