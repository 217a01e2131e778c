"""The releases that an upgrade runs: those at hand, or else fetched as a pin's are."""

import re

from tfshim import shells
from tfshim.binary import PRODUCT_NAMES, TOFU, Binary, is_wrapper, last_patch, version_numbers
from tfshim.cache import Inputs
from tfshim.errors import NoBinary
from tfshim.process import probe
from tfshim.process.call import Call
from tfshim.releases import constraints, download, installed, search
from tfshim.releases.pins import Pin


def same(one: Binary, other: Binary) -> bool:
    return (one.product, one.version) == (other.product, other.version)


def is_later(one: Binary, other: Binary) -> bool:
    """The two products number their releases each in its own way."""
    later = version_numbers(one.version) > version_numbers(other.version)
    return later and one.product == other.product


def named(call: Call, product: str, pin: Pin) -> Binary:
    """The release that an exact pin names, or the newest that fits a floating one."""
    present, version = _at_hand(call, product), pin.value
    if pin.kind != "exact":
        fitting = list(filter(re.compile(pin.value).search, present))
        if not fitting and call.settings.auto_install:
            fitting = list(filter(re.compile(pin.value).search, download.published(product)))
        if not (version := max(fitting, key=constraints.order, default="")):
            raise NoBinary(f"no release of {PRODUCT_NAMES[product]} fits. Name an exact version.")
    return present.get(version) or _fetched(call, product, version)


def reading(call: Call, writer: Binary) -> Binary:
    """The release itself, or a later patch of it, which reads the same states and files."""
    present = _at_hand(call, writer.product)
    wanted = version_numbers(writer.version)
    series = [version for version in present if version_numbers(version)[:2] == wanted[:2]]
    newest = max(series, key=version_numbers, default="")
    if writer.version in present or version_numbers(newest) >= wanted:
        return present.get(writer.version) or present[newest]
    version = writer.version if writer.product == TOFU else last_patch(writer.version)
    return _fetched(call, writer.product, version)


def first_of_series(version: str) -> str:
    """With this, `reading` takes any patch."""
    return "{}.{}.0".format(*version_numbers(version))


def _at_hand(call: Call, product: str) -> dict[str, Binary]:
    """A wrapper comes last: in a private directory it has no pin to go by."""
    inputs, own = Inputs(), call.binary.direct()
    paths = installed.versions(product, call.settings, inputs)
    compiled = (path for path in search.real_programs(product, inputs) if not is_wrapper(path))
    found = [
        own,
        *(Binary(path, product, version) for version, path in paths.items()),
        *(probe.remembered(path, call.settings.cache_directory()) for path in compiled),
        *[own] * (not own.wrapper),
    ]
    return {each.version: each for each in found if each.path and each.product == product}


def _fetched(call: Call, product: str, version: str) -> Binary:
    if not call.settings.auto_install:
        command = shells.pasteable("tfshim", "get", *["--tofu"] * (product == TOFU), version)
        raise NoBinary(f"{PRODUCT_NAMES[product]} {version} is not installed. Run `{command}`.")
    return Binary(download.install(product, version, call.settings), product, version)
