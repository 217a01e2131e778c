"""The releases that a configuration says it works with."""

import os
from contextlib import suppress

from tfshim.binary import TOFU, Binary
from tfshim.cache import Inputs
from tfshim.capabilities import LANGUAGE_BLOCK
from tfshim.configuration import config
from tfshim.configuration.syntax import Block
from tfshim.releases import constraints

_WORDS = "required_version|compatible_with"


def of_root(
    directory: str, product: str, inputs: Inputs, version: str = ""
) -> "constraints.SpecifierSet | None":
    """As the release `version` reads it. Quick: it parses only the files that may have one."""
    inputs.mentions(directory, config.SUFFIXES, _WORDS)
    return _combined([config.load(directory, product, _WORDS)], product, version)


def with_modules(
    directory: str, product: str, inputs: Inputs, version: str = ""
) -> "constraints.SpecifierSet | None":
    """Those of the local and the installed modules too."""
    data = os.path.join(directory, inputs.getenv("TF_DATA_DIR") or ".terraform")
    inputs.exists(os.path.join(data, "modules", "modules.json"))

    def load(folder: str) -> config.Module:
        for name in inputs.listdir(folder, config.SUFFIXES):
            inputs.exists(os.path.join(folder, name))
        return config.load(folder, product, f"module|{_WORDS}")

    modules = [module for _, module in config.walk(directory, directory, data, load)]
    return _combined(modules, product, version)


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
