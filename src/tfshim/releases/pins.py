"""Pins, in the files and variables that version managers read."""

import os
import re
from typing import NamedTuple

from tfshim import files
from tfshim.cache import Inputs
from tfshim.errors import ShimError

MAX_BYTES = 64 * 1024
EXACT = r"[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}(?:-[A-Za-z0-9]+(?:\.[A-Za-z0-9]+)*)?"
VARIABLES = {"terraform": "TFENV_TERRAFORM_VERSION", "tofu": "TOFUENV_TOFU_VERSION"}
FILES = {"terraform": ".terraform-version", "tofu": ".opentofu-version"}
TOOLS = {"terraform": "terraform", "tofu": "opentofu"}  # as asdf and mise call them
_KEYWORDS = ("min-required", "latest-allowed", "system")


class Pin(NamedTuple):
    kind: str  # "exact", "latest" or one of _KEYWORDS
    value: str  # the version, or a regular expression
    origin: str


def parse(text: str, origin: str) -> Pin:
    if text in _KEYWORDS:
        return Pin(text, "", origin)
    if re.fullmatch(f"v?{EXACT}", text):
        return Pin("exact", text.removeprefix("v"), origin)
    if text == "latest":
        return Pin("latest", r"^[0-9.]+$", origin)
    if found := re.fullmatch(r"(?:v|prefix:)?([0-9]+(?:\.[0-9]+)?)", text):
        return Pin("latest", rf"^{re.escape(found[1])}\.[0-9.]+$", origin)
    if text.startswith("latest:") and (pattern := _from_grep(text.removeprefix("latest:"))):
        return Pin("latest", pattern, origin)
    raise ShimError(
        f"{origin} holds no version that tfshim knows. Write one like 1.5.7, latest, "
        "latest:^1.5, min-required or latest-allowed."
    )


def _from_grep(pattern: str) -> str:
    """tfenv hands the pattern to grep, where these four operators are written with a backslash."""
    pattern = re.sub(r"\\([+?|])", r"\1", pattern)
    # A repeated group can take for ever to match, and no version needs one.
    if len(pattern) > 100 or re.search(r"\)[*+{]", pattern) or len(re.findall("[*+]", pattern)) > 6:
        return ""
    try:
        return re.compile(pattern).pattern
    except (re.error, OverflowError):
        return ""


def find(name: str, directory: str, inputs: Inputs) -> Pin | None:
    if text := inputs.getenv(VARIABLES[name]).strip():
        return parse(text, VARIABLES[name])
    for folder in dict.fromkeys([*files.upwards(directory), os.path.expanduser("~")]):
        if inputs.exists(path := os.path.join(folder, FILES[name])):
            return from_file(path)
        if inputs.exists(path := os.path.join(folder, ".tool-versions")):
            for tool, *versions in map(str.split, _lines(path)):
                if tool == TOOLS[name]:
                    return parse("".join(versions[:1]), path)
    return None


def from_file(path: str) -> Pin:
    return parse(" ".join(_lines(path)), path)


def _lines(path: str) -> list[str]:
    lines = (
        line.partition("#")[0].strip() for line in files.read_text(path, MAX_BYTES).splitlines()
    )
    return list(filter(None, lines))
