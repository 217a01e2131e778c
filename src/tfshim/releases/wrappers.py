"""Seeing through the wrappers that are known to run a real binary with the arguments unchanged."""

import functools
import os

from tfshim import binary, handover, spawn
from tfshim.binary import Binary
from tfshim.cache import Inputs
from tfshim.process import probe
from tfshim.releases import installed, search
from tfshim.settings import Settings

MAX_SCRIPT_BYTES = 8 * 1024 * 1024  # the setup actions bundle their libraries


def _script(path: str) -> bytes:
    """The text of a script, and nothing for a compiled program."""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_SCRIPT_BYTES) if file.read(2) == b"#!" else b""
    except OSError:
        return b""


def _mentions(text: bytes, *words: str) -> bool:
    return any(os.fsencode(word) in text for word in words)


def identified(path: str, inputs: Inputs) -> Binary:
    """What the file itself tells of a wrapper."""
    name, text = search.name_of(path), _script(path)
    publishes = _mentions(text, "GITHUB_OUTPUT", "set-output")
    if publishes and _mentions(text, f"{name}-bin"):  # setup-terraform, or setup-opentofu
        variable = f"{name.upper()}_CLI_PATH"
        folder = inputs.getenv(variable) if _mentions(text, variable) else ""
        real = os.path.join(folder or os.path.dirname(os.path.realpath(path)), f"{name}-bin")
        if inputs.exists(real) and search.is_program(real):
            return Binary(path, wrapper=True, real=search.behind(real, inputs), publishes=True)
    keeps_a_log = _mentions(text, "| tee", "|tee", "|& tee", "(tee ")
    return Binary(path, wrapper=True, publishes=keeps_a_log)


def asked(wrapper: Binary, chdir: str, settings: Settings) -> Binary:
    """A wrapper with the version that it picks now, and for a version manager with its binary."""
    manager, name = _manager(wrapper.path), search.name_of(wrapper.path)
    if manager == "mise" and (real := _enter_mise(os.path.realpath(wrapper.path), name)):
        return probe.remembered(real, settings.cache_directory())
    found = probe.asked(wrapper, chdir)
    if manager in ("", "mise"):
        return found
    real = installed.versions(name, settings, Inputs()).get(found.version, "")
    on_github = os.environ.get("GITHUB_ACTIONS", "").lower() in ("1", "true")
    return found._replace(real=real, publishes=bool(real) and manager == "tenv" and on_github)


def _manager(path: str) -> str:
    folder, name = os.path.split(os.path.realpath(path))
    root, text = os.path.dirname(folder), _script(path)
    if name.startswith("mise"):
        return "mise"
    if os.path.basename(os.path.dirname(path)) == "shims" and _mentions(text, "asdf exec"):
        return "asdf"
    for manager in ("tfenv", "tofuenv"):
        if os.path.exists(os.path.join(root, "libexec", f"{manager}-exec")):
            return manager
    beside = os.path.exists(os.path.join(folder, search.program_name("tenv")))
    return "tenv" if beside and (not text or _mentions(text, "tenv")) else ""


@functools.cache
def _enter_mise(mise: str, name: str) -> str:
    """The binary that mise's shim would run. This process takes on the variables that it would set.

    They can choose the workspace, the account or -auto-approve, so the shim has to see them too.
    """
    quiet = handover.environment({"MISE_EXEC_AUTO_INSTALL": "false"})
    questions = (["which", name], ["exec", "--", "env", "-0"])
    answers = [spawn.output([mise, *words], quiet, probe.SECONDS) for words in questions]
    if any(status for status, _ in answers):
        return ""
    real, listed = (os.fsdecode(stdout).removesuffix("\n") for _, stdout in answers)
    variables = dict(item.split("=", 1) for item in listed.split("\0") if "=" in item)
    if binary.is_wrapper(real) or not variables.pop("MISE_EXEC_AUTO_INSTALL", ""):
        return ""
    for dropped in os.environ.keys() - variables.keys() - {"MISE_EXEC_AUTO_INSTALL"}:
        del os.environ[dropped]
    os.environ.update(variables)
    return real
