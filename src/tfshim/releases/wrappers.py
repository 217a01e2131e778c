"""Seeing through the wrappers that are known to run a real binary with the arguments unchanged."""

import os

from tfshim.binary import PRODUCT_NAMES, Binary
from tfshim.cache import Inputs
from tfshim.errors import NoBinary
from tfshim.process import probe
from tfshim.releases import installed, managers, search
from tfshim.settings import Settings


def _mentions(text: bytes, *words: str) -> bool:
    return any(os.fsencode(word) in text for word in words)


def identified(path: str, inputs: Inputs) -> Binary:
    """What the file itself tells of a wrapper."""
    name, text = search.name_of(path), search.script(path)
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
    manager, name = managers.of_shim(wrapper.path), search.name_of(wrapper.path)
    if managers.is_mise(wrapper.path) and (
        real := managers.enter_mise(wrapper.path, name, os.getcwd())
    ):
        return probe.remembered(real, settings.cache_directory())
    found = probe.asked(wrapper, chdir)
    if manager not in managers.TRANSPARENT:
        return found
    real = installed.versions(name, settings, Inputs()).get(found.version, "")
    on_github = os.environ.get("GITHUB_ACTIONS", "").lower() in ("1", "true")
    return found._replace(real=real, publishes=bool(real) and manager == "tenv" and on_github)


def asked_inside(name: str, directory: str, outside: Binary, settings: Settings) -> Binary:
    """The binary that the version manager would run in another directory than this one."""
    inputs = Inputs()
    programs = [*search.real_programs(name, inputs), *search.on_path("mise", inputs)]
    mise = next(filter(managers.is_mise, programs), "")
    if outside.wrapper:
        version = probe.asked_inside(Binary(outside.path, wrapper=True), directory).version
        if version == outside.version:
            return outside
        real = installed.versions(name, settings, inputs).get(version, "")
    elif mise and managers.in_charge_of(outside.path, inputs) == "mise":
        real = managers.ask_mise(mise, "which", name, directory=directory)
    else:
        return outside
    if not real:
        raise NoBinary(
            f"cannot find the {PRODUCT_NAMES[name]} that the version manager picks in {directory}. "
            f"Check that `{name} version` works there, and run tfshim there."
        )
    return probe.remembered(search.behind(real, inputs), settings.cache_directory())
