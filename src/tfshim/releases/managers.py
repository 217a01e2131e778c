"""The version managers. One that is on PATH chooses the release, by its own files and rules."""

import functools
import os

from tfshim import binary, handover, spawn
from tfshim.cache import Inputs
from tfshim.process import probe
from tfshim.releases import installed, search

READING_PIN_FILES = ("tfenv", "tofuenv", "tenv")  # the others do so only when they are told to
# These run a binary that `installed` finds, and add nothing that the shim's own calls need.
TRANSPARENT = (*READING_PIN_FILES, "asdf")
NAMES = (*TRANSPARENT, "mise", "aqua", "proto")


def in_charge_of(path: str, inputs: Inputs) -> str:
    """The manager whose shim this is, or that has put this release on PATH, as `mise activate`."""
    for manager, folder in installed.tool_folders(inputs).items():
        if os.path.realpath(os.path.dirname(path)).startswith(os.path.realpath(folder) + os.sep):
            return manager
    return of_shim(path) if binary.is_wrapper(path) else ""


def of_shim(path: str) -> str:
    folder, name = os.path.split(os.path.realpath(path))
    if name.startswith(("mise", "aqua-proxy")):
        return "mise" if is_mise(path) else "aqua"
    text, (home, own) = search.script(path), os.path.split(os.path.dirname(path))
    if own == "shims" and b"asdf exec" in text:
        return "asdf"
    if own == "shims" and (owner := os.path.basename(home).lstrip(".")) in ("mise", "proto"):
        return owner
    for manager in ("tfenv", "tofuenv"):
        if os.path.exists(os.path.join(os.path.dirname(folder), "libexec", f"{manager}-exec")):
            return manager
    beside = os.path.exists(os.path.join(folder, search.program_name("tenv")))
    return "tenv" if beside and (not text or b"tenv" in text) else ""


def is_mise(path: str) -> bool:
    """mise's shims are links to mise itself."""
    return os.path.basename(os.path.realpath(path)).startswith("mise")


def ask_mise(mise: str, *words: str, directory: str | None = None) -> str:
    """Its answer, or nothing if it fails."""
    quiet = handover.environment({"MISE_EXEC_AUTO_INSTALL": "false"})
    status, said = spawn.output([os.path.realpath(mise), *words], quiet, probe.SECONDS, directory)
    return "" if status else os.fsdecode(said).removesuffix("\n")


@functools.cache
def enter_mise(mise: str, name: str, directory: str) -> str:
    """The binary that mise's shim would run. This process takes on the variables that it would set.

    They can choose the workspace, the account or -auto-approve, so the shim has to see them too.
    """
    real = ask_mise(mise, "which", name, directory=directory)
    if not real or binary.is_wrapper(real):
        return ""
    listed = ask_mise(mise, "exec", "--", "env", "-0", directory=directory)
    variables = dict(item.split("=", 1) for item in listed.split("\0") if "=" in item)
    if not variables.pop("MISE_EXEC_AUTO_INSTALL", ""):
        return ""
    for dropped in os.environ.keys() - variables.keys() - {"MISE_EXEC_AUTO_INSTALL"}:
        os.environ.pop(dropped, None)  # doctor's threads may come here together
    os.environ.update(variables)
    return real
