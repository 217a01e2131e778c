"""The releases that a configuration says it works with."""

import os
from contextlib import suppress

from tfshim.binary import TOFU, Binary
from tfshim.cache import Inputs
from tfshim.capabilities import LANGUAGE_BLOCK
from tfshim.configuration import config
from tfshim.configuration.syntax import Block
from tfshim.releases import constraints

MAX_MODULES = 1000
_WORDS = "required_version|compatible_with"


def of_root(
    directory: str, product: str, inputs: Inputs, version: str = ""
) -> "constraints.SpecifierSet | None":
    """As the release `version` reads it. Quick: it parses only the files that may have one."""
    _watch(directory, inputs)
    return _combined([config.load(directory, product, _WORDS)], product, version)


def with_modules(
    directory: str, product: str, inputs: Inputs, version: str = ""
) -> "constraints.SpecifierSet | None":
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
    return _combined(list(modules.values()), product, version)


def _watch(directory: str, inputs: Inputs) -> None:
    for name in inputs.listdir(directory, config.SUFFIXES):
        inputs.exists(os.path.join(directory, name))


def _combined(
    modules: list[config.Module], product: str, version: str
) -> "constraints.SpecifierSet | None":
    texts: list[str | None] = []
    if product == TOFU:
        if languages := [block for module in modules for block in module.all("language")]:
            texts = [f">= {LANGUAGE_BLOCK.tofu}", *map(_compatible_with, languages)]
        # Releases that know that block take a required_version in a .tf file to be Terraform's.
        if languages or Binary("", product, version).has(LANGUAGE_BLOCK):
            own = config.TOFU_SUFFIXES
            modules = [config.load(module.directory, product, _WORDS, own) for module in modules]
    texts += (b.text("required_version") for module in modules for b in module.all("terraform"))
    if any(texts):
        with suppress(ValueError):  # Terraform reports it
            return constraints.specifier(",".join(filter(None, texts)))
    return None


def _compatible_with(language: Block) -> str:
    texts = [block.text("opentofu") for block in language.blocks if block.kind == "compatible_with"]
    return ",".join(filter(None, texts))
