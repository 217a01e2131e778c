"""The `required_version` of a configuration."""

import os
from contextlib import suppress

from tfshim.cache import Inputs
from tfshim.configuration import config
from tfshim.releases import constraints

MAX_MODULES = 1000


def of_root(directory: str, product: str, inputs: Inputs) -> "constraints.SpecifierSet | None":
    """Quick: it parses only the files that have the word in them."""
    _watch(directory, inputs)
    return _combined([config.load(directory, product, "required_version")])


def with_modules(directory: str, product: str, inputs: Inputs) -> "constraints.SpecifierSet | None":
    """Those of the local and the installed modules too."""
    data = os.path.join(directory, inputs.getenv("TF_DATA_DIR") or ".terraform")
    inputs.exists(os.path.join(data, "modules", "modules.json"))
    modules: dict[str, config.Module] = {}
    waiting: list[tuple[str, tuple[str, ...]]] = [(directory, ())]
    while waiting and len(modules) < MAX_MODULES:
        folder, names = waiting.pop()
        if (folder := os.path.realpath(folder)) not in modules:
            _watch(folder, inputs)
            modules[folder] = module = config.load(folder, product)
            for block in module.all("module"):
                path = (*names, *block.labels)
                if found := config.source_directory(module, path, directory, data):
                    waiting.append((found, path))
    return _combined(list(modules.values()))


def _watch(directory: str, inputs: Inputs) -> None:
    for name in inputs.listdir(directory, config.SUFFIXES):
        inputs.exists(os.path.join(directory, name))


def _combined(modules: list[config.Module]) -> "constraints.SpecifierSet | None":
    texts = [
        block.text("required_version") for module in modules for block in module.all("terraform")
    ]
    if any(texts):
        with suppress(ValueError):  # Terraform reports it
            return constraints.specifier(",".join(filter(None, texts)))
    return None
