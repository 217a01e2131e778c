"""Which real binary serves a directory."""

import os
from typing import NamedTuple

from tfshim import cache
from tfshim.errors import NoBinary
from tfshim.releases import search
from tfshim.settings import Settings, personal
from tfshim.terraform import binary
from tfshim.terraform.binary import Binary


class Choice(NamedTuple):
    binary: Binary
    reason: str  # completes "chosen by …"


def resolve(program: str, directory: str, settings: Settings, inputs: cache.Inputs) -> Choice:
    name = search.name_of(program)
    if setting := getattr(settings, name):
        path = _configured(name, setting, inputs)
        return Choice(identify(path, settings, inputs), f"the {name} setting")
    if found := next(search.real_programs(program, inputs), None):
        return Choice(identify(found, settings, inputs), "PATH")
    raise missing(name)


def preferred_name() -> str:
    """The product that a `tfshim` command means when it is not told."""
    chosen = personal()
    found = [n for n in ("terraform", "tofu") if getattr(chosen, n)]
    found += [n for n in ("terraform", "tofu") if any(search.real_programs(n, cache.Inputs()))]
    return [*found, "terraform"][0]


def missing(name: str) -> NoBinary:
    return NoBinary(
        f"found no real {name} on PATH. Install one, or set TFSHIM_{name.upper()} to its path."
    )


def identify(path: str, settings: Settings, inputs: cache.Inputs) -> Binary:
    """A binary with its version. A wrapper's is left empty, to be asked for on each call."""
    inputs.exists(path)
    if binary.is_wrapper(path):
        return Binary(path, wrapper=True)
    key = f"version\0{path}"
    if isinstance(known := cache.recall(settings.cache_directory(), key), tuple):
        return Binary(*known)
    own = cache.Inputs()
    own.exists(path)
    found = binary.probe(Binary(path))
    if not found.version:  # it may answer next time
        return found._replace(wrapper=True)
    cache.remember(settings.cache_directory(), key, own, tuple(found))
    return found


def _configured(name: str, setting: str, inputs: cache.Inputs) -> str:
    path = os.path.abspath(setting)
    if os.path.basename(setting) == setting:
        path = next(
            filter(lambda p: search.behind(p, inputs), search.on_path(setting, inputs)), path
        )
    if not (inputs.exists(path) and search.is_program(path)):
        raise NoBinary(f"the {name} setting names {setting}, which is no program. Correct it.")
    if real := search.behind(path, inputs):
        return real
    raise NoBinary(f"the {name} setting names tfshim itself. Set it to the real binary.")
