"""The releases on this machine: tfshim's own, and those of tfenv, tenv, asdf and mise."""

import os
import re

from tfshim.cache import Inputs
from tfshim.releases import pins, search
from tfshim.settings import Settings


def own_folder(name: str, settings: Settings) -> str:
    return settings.data_directory("versions", name)


def tfenv_roots(name: str, inputs: Inputs) -> list[str]:
    manager = "tfenv" if name == "terraform" else "tofuenv"
    roots = [inputs.getenv(f"{manager.upper()}_{part}") for part in ("CONFIG_DIR", "ROOT")]
    roots += [os.path.expanduser(f"~/{folder}") for folder in (f".{manager}", f".config/{manager}")]
    # A packaged tfenv keeps its versions beside its own script.
    scripts = map(os.path.realpath, search.on_path(manager, inputs))
    return [*filter(None, roots), *(os.path.dirname(os.path.dirname(path)) for path in scripts)]


def versions(name: str, settings: Settings, inputs: Inputs) -> dict[str, str]:
    """Version -> path. Versions come from directory listings, so no pin's text becomes a path."""

    def root(variable: str, default: str) -> str:
        return inputs.getenv(variable) or os.path.expanduser(default)

    mise = root("MISE_DATA_DIR", os.path.join(root("XDG_DATA_HOME", "~/.local/share"), "mise"))
    folders = [
        own_folder(name, settings),
        *(os.path.join(folder, "versions") for folder in tfenv_roots(name, inputs)),
        os.path.join(root("TENV_ROOT", "~/.tenv"), "OpenTofu" if name == "tofu" else "Terraform"),
        os.path.join(root("ASDF_DATA_DIR", "~/.asdf"), "installs", pins.TOOLS[name]),
        os.path.join(mise, "installs", pins.TOOLS[name]),
    ]
    found: dict[str, str] = {}
    for folder in folders:
        for version in filter(re.compile(pins.EXACT).fullmatch, inputs.listdir(folder)):
            for inner in ((), ("bin",)):
                path = os.path.join(folder, version, *inner, search.program_name(name))
                if search.is_program(path):
                    found.setdefault(version, path)
    return found
