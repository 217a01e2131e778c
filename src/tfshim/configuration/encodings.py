"""Which text encodings Terraform can read."""

import json
import os
import re

from tfshim import cache, shells
from tfshim.capabilities import HCL2
from tfshim.process.call import Call


def unreadable(call: Call, path: str) -> bool:
    """Whether Terraform rejects this file's encoding. A pipe is not read: that would empty it."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        encoding = json.detect_encoding(file.read(4))
    takes_a_mark = call.binary.has(HCL2) and not path.endswith(".json")
    if call.invocation.command == "state push":
        takes_a_mark = False
    return encoding != "utf-8" and not (encoding == "utf-8-sig" and takes_a_mark)


def unreadable_automatic_files(call: Call) -> list[str]:
    variables = cache.listing(call.directory, (".tfvars", ".tfvars.json"))
    paths = [call.path(n) for n in variables if re.match(r"(terraform|.*\.auto)\.tfvars", n)]
    folder = call.config_directory
    paths += [os.path.join(folder, name) for name in cache.listing(folder, (".tf", ".tf.json"))]
    return [path for path in paths if unreadable(call, path)]


def how_to_save(path: str) -> str:
    quoted = shells.quote(path, "pwsh")
    return (
        "Save as UTF-8 with no byte order mark. In PowerShell: "
        f"[IO.File]::WriteAllText({quoted}, [IO.File]::ReadAllText({quoted}))"
    )


def garbled(text: str) -> bool:
    """Whether UTF-8 was read in a console's code page, as Windows PowerShell does with a pipe."""
    runs = set(re.findall(r"[^\x00-\x7f]+", text))
    pages = ("cp437", "cp850", "cp866", "cp1252")
    undone = [
        "".join(runs).encode(page, "replace").decode(errors="replace") for page in pages if runs
    ]
    return any(not re.search("[?\ufffd]", text) for text in undone)
