"""Pins, in the files and variables that version managers read."""

import os
import re
from collections.abc import Iterator

from tfshim import files
from tfshim.cache import Inputs, in_home
from tfshim.errors import ShimError
from tfshim.libraries import tomllib
from tfshim.records import NamedTuple
from tfshim.releases import constraints

MAX_BYTES = 64 * 1024
MAX_MISE_BYTES = 1024 * 1024  # it holds tasks too
EXACT = r"[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}(?:-[A-Za-z0-9]+(?:\.[A-Za-z0-9]+)*)?"
VARIABLES = {"terraform": "TFENV_TERRAFORM_VERSION", "tofu": "TOFUENV_TOFU_VERSION"}
FILES = {"terraform": ".terraform-version", "tofu": ".opentofu-version"}
TOOLS = {"terraform": "terraform", "tofu": "opentofu"}  # as asdf and mise call them
_KEYWORDS = ("min-required", "latest-allowed", "system")
_LATEST = {"latest": r"^[0-9.]+$", "latest-stable": r"^[0-9.]+$", "latest-pre": "."}
# mise's files in one directory, the strongest first. With MISE_ENV, its names stand for the braces.
_MISE_FILES = """.mise{}.local.toml mise{}.local.toml .mise{}.toml mise{}.toml mise/config{}.toml
.mise/config{}.toml .config/mise{}.toml .config/mise/config{}.toml"""
_MISE_KEYS = {"terraform": r"\w+:hashicorp/terraform", "tofu": r"\w+:opentofu/opentofu"}


class Pin(NamedTuple):
    kind: str  # "exact", "latest", "min", "constraint" or one of _KEYWORDS
    value: str  # the version, a regular expression, or the constraint
    origin: str


def parse(text: str, origin: str) -> Pin:
    if text in _KEYWORDS:
        return Pin(text, "", origin)
    if found := re.fullmatch(rf"(?:=\s*)?v?({EXACT})", text):
        return Pin("exact", found[1], origin)
    if text in _LATEST:
        return Pin("latest", _LATEST[text], origin)
    if found := re.fullmatch(r"(?:v|prefix:)?([0-9]+(?:\.[0-9]+)?)", text):
        return Pin("latest", rf"^{re.escape(found[1])}\.[0-9.]+$", origin)
    kind, _, pattern = text.partition(":")
    if kind in ("latest", "min") and (pattern := _from_grep(pattern)):
        return Pin(kind, pattern, origin)
    try:
        constraints.specifier(text)
    except ValueError:
        raise _unreadable(origin) from None
    return Pin("constraint", text, origin)


def _unreadable(origin: str) -> ShimError:
    return ShimError(
        f"{origin} holds no version that tfshim knows. Write one like 1.5.7, ~> 1.5.0, latest, "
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
    """The pin for a machine where no version manager is there to read it."""
    return next(_all(name, directory, inputs), None)


def _all(name: str, directory: str, inputs: Inputs) -> Iterator[Pin]:
    """The strongest first."""
    if text := inputs.getenv(VARIABLES[name]).strip():
        yield parse(text, VARIABLES[name])
    for variable in (f"{manager}_{TOOLS[name].upper()}_VERSION" for manager in ("MISE", "ASDF")):
        if versions := inputs.getenv(variable).split():
            yield parse(versions[0], variable)
    chosen = [f".{word}" for word in reversed(inputs.getenv("MISE_ENV").split(",")) if word]
    mise_files = [file.format(word) for word in (*chosen, "") for file in _MISE_FILES.split()]
    for folder in dict.fromkeys([*files.upwards(directory), in_home("~")]):
        if inputs.exists(path := os.path.join(folder, FILES[name])):
            yield from_file(path)
        for path in filter(inputs.exists, (os.path.join(folder, file) for file in mise_files)):
            yield from _in_mise_file(name, path)
        if inputs.exists(path := os.path.join(folder, ".tool-versions")):
            for tool, *versions in map(str.split, _lines(path)):
                if tool == TOOLS[name]:
                    yield parse("".join(versions[:1]), path)


def _in_mise_file(name: str, path: str) -> Iterator[Pin]:
    text = files.read_text(path, MAX_MISE_BYTES)
    try:
        # A fault in a file that is about other tools must not stop Terraform.
        tools = tomllib.loads(text).get("tools", {}) if TOOLS[name] in text else {}
    except (ValueError, RecursionError) as error:
        raise ShimError(
            f"cannot read {path} as TOML: {error}. Correct it, or put a {FILES[name]} beside it."
        ) from None
    for key, value in tools.items() if isinstance(tools, dict) else ():
        if key == TOOLS[name] or re.fullmatch(_MISE_KEYS[name], key):
            first = value[0] if isinstance(value, list) and value else value
            version = first.get("version") if isinstance(first, dict) else first
            if not isinstance(version, str):
                raise _unreadable(path)
            yield parse(version, path)


def from_file(path: str) -> Pin:
    return parse(" ".join(_lines(path)), path)


def _lines(path: str) -> list[str]:
    lines = (
        line.partition("#")[0].strip() for line in files.read_text(path, MAX_BYTES).splitlines()
    )
    return list(filter(None, lines))
