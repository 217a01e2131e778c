"""The releases on this machine: tfshim's own, and those of tfenv, tenv, asdf and mise."""

import os
import re

from tfshim.cache import Inputs, in_home
from tfshim.releases import pins, search
from tfshim.settings import Settings


def own_folder(name: str, settings: Settings) -> str:
    return settings.data_directory("versions", name)


def tfenv_roots(name: str, inputs: Inputs) -> list[str]:
    manager = "tfenv" if name == "terraform" else "tofuenv"
    roots = [inputs.getenv(f"{manager.upper()}_{part}") for part in ("CONFIG_DIR", "ROOT")]
    roots += [in_home(f"~/{folder}") for folder in (f".{manager}", f".config/{manager}")]
    # A packaged tfenv keeps its versions beside its own script.
    scripts = map(os.path.realpath, search.on_path(manager, inputs))
    return [*filter(None, roots), *(os.path.dirname(os.path.dirname(path)) for path in scripts)]


def tool_folders(inputs: Inputs) -> dict[str, str]:
    """Where asdf and mise keep every tool that they install."""
    shared = _folder("XDG_DATA_HOME", "~/.local/share", inputs)
    mise = _folder("MISE_DATA_DIR", os.path.join(shared, "mise"), inputs)
    return {
        "asdf": os.path.join(_folder("ASDF_DATA_DIR", "~/.asdf", inputs), "installs"),
        "mise": _folder("MISE_INSTALLS_DIR", os.path.join(mise, "installs"), inputs),
    }


def _folder(variable: str, default: str, inputs: Inputs) -> str:
    return inputs.getenv(variable) or in_home(default)


def versions(name: str, settings: Settings, inputs: Inputs) -> dict[str, str]:
    """Version -> path. Versions come from directory listings, so no pin's text becomes a path."""
    tenv = _folder("TENV_ROOT", "~/.tenv", inputs)
    folders = [
        own_folder(name, settings),
        *(os.path.join(folder, "versions") for folder in tfenv_roots(name, inputs)),
        os.path.join(tenv, "OpenTofu" if name == "tofu" else "Terraform"),
        *(os.path.join(folder, pins.TOOLS[name]) for folder in tool_folders(inputs).values()),
    ]
    found: dict[str, str] = {}
    for folder in folders:
        for version in filter(re.compile(pins.EXACT).fullmatch, inputs.listdir(folder)):
            for inner in ((), ("bin",)):
                path = os.path.join(folder, version, *inner, search.program_name(name))
                if search.is_program(path):
                    found.setdefault(version, path)
    return found
