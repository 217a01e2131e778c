"""A real binary, and which release it is."""

import functools
import os

from tfshim import handover
from tfshim.capabilities import LAST_PATCHES, LAST_TOFU_PATCHES, READS_NEWER_STATE, Since
from tfshim.records import NamedTuple

TERRAFORM, TOFU = "terraform", "tofu"
PRODUCT_NAMES = {TERRAFORM: "Terraform", TOFU: "OpenTofu"}


class Binary(NamedTuple):
    path: str
    product: str = ""  # empty, like the version, when it did not say
    version: str = ""
    wrapper: bool = False  # a version manager's shim or a script, which may call the shim back
    real: str = ""  # the binary that a known wrapper runs
    publishes: bool = False  # the wrapper copies what is printed to a step's outputs or a log
    margin: int = 0  # the width of what the wrapper puts before each line

    def __str__(self) -> str:
        return f"{PRODUCT_NAMES[self.product]} {self.version}" if self.version else self.path

    def has(self, capability: Since) -> bool:
        first = capability.tofu if self.product == TOFU else capability.terraform
        return first is not None and version_numbers(self.version) >= version_numbers(first)

    def lacks(self, capability: Since) -> bool:
        """Unlike `not has`, this is false for a binary that did not tell its version."""
        return bool(self.version) and not self.has(capability)

    def direct(self) -> "Binary":
        """What the shim's own calls run: the real binary, where it is known."""
        if not self.real:
            return self
        return Binary(self.real, self.product, self.version, is_wrapper(self.real))

    @property
    def visible(self) -> bool:
        """Whether arguments, input and output are known to pass unchanged."""
        return bool(self.version) and not self.direct().wrapper

    def environment(self, environ: dict[str, str], args: list[str]) -> dict[str, str]:
        return handover.with_trail(environ, self.path, args) if self.wrapper else environ


def terraform(version: str) -> Binary:
    """The release that a state or a setting names, to ask what it can do."""
    return Binary("", TERRAFORM, version)


@functools.cache
def version_numbers(version: str) -> tuple[int, ...]:
    """The three numbers of a version. A pre-release counts as its release."""
    numbers = "".join(c if "0" <= c <= "9" else " " for c in version.partition("-")[0]).split()
    return (*(int(number[:9]) for number in numbers), 0, 0, 0)[:3]


def locks_out(old: str, new: str) -> bool:
    """Whether a state that the one version has stamped cannot be read by the other."""
    return terraform(old).lacks(READS_NEWER_STATE) and version_numbers(old) < version_numbers(new)


def last_without(capability: Since) -> str:
    return [version for version in LAST_PATCHES if terraform(version).lacks(capability)][-1]


def later_releases(binary: Binary) -> list[Binary]:
    """Those that the catalogue knows, oldest first."""
    patches = LAST_TOFU_PATCHES if binary.product == TOFU else LAST_PATCHES
    every = ((a, b, c) for a, b, last in map(version_numbers, patches) for c in range(last + 1))
    later = (numbers for numbers in every if numbers > version_numbers(binary.version))
    return [Binary("", binary.product, ".".join(map(str, numbers))) for numbers in later]


def last_patch(version: str) -> str:
    series = version_numbers(version)[:2]
    return next((last for last in LAST_PATCHES if version_numbers(last)[:2] == series), version)


def is_wrapper(path: str) -> bool:
    """Whether `path` may pick another program, and so another version, on each call."""
    target = os.path.realpath(path)
    if not os.path.basename(target).lower().lstrip(".").startswith((TERRAFORM, TOFU)):
        return True  # mise's shims are links to the `mise` program
    if any(os.path.exists(os.path.join(os.path.dirname(target), n)) for n in ("tenv", "tenv.exe")):
        return True  # tenv's proxies are compiled programs
    if os.path.basename(os.path.dirname(path)) == "shims" or target.endswith((".cmd", ".bat")):
        return True
    try:
        with open(target, "rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False
