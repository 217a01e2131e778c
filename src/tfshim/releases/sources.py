"""Where releases are published, and who signs them."""

import platform
import sys
from importlib import resources

from tfshim import binary
from tfshim.capabilities import BUILT_FOR_APPLE_SILICON
from tfshim.records import NamedTuple


class Source(NamedTuple):
    site: str  # `mirror` takes its place
    folder: str  # of one release, below the site
    listings: tuple[str, ...]  # below the site
    official_listing: str
    signatures: tuple[str, ...]  # endings, in the order to try them
    key: str  # where the publisher serves it
    fingerprint: str


SOURCES = {
    "terraform": Source(
        "https://releases.hashicorp.com",
        "terraform/{version}",
        ("terraform/", "terraform/index.json"),
        "https://releases.hashicorp.com/terraform/",
        # Releases from before April 2021 have a revoked key's signature under the plain name.
        (".72D7468F.sig", ".sig"),
        "https://www.hashicorp.com/.well-known/pgp-key.txt",
        "c874011f0ab405110d02105534365d9472d7468f",
    ),
    "tofu": Source(
        "https://github.com",
        "opentofu/opentofu/releases/download/v{version}",
        ("tofu/api.json",),
        "https://get.opentofu.org/tofu/api.json",
        (".gpgsig",),
        "https://get.opentofu.org/opentofu.asc",
        "e3e6e43d84cb852eadb0051d0c0af313e5fd9f80",
    ),
}


def shipped_key(name: str) -> bytes:
    return resources.files("tfshim.releases").joinpath(f"keys/{name}.asc").read_bytes()


def archive_name(name: str, version: str) -> str:
    return f"{name}_{version}_{platform_of(version)}.zip"


def platform_of(version: str) -> str:
    """This machine, as the name of a release's archive has it."""
    system = "windows" if sys.platform == "win32" else platform.system().lower()
    machine = platform.machine().lower()
    known = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "x86": "386", "armv7l": "arm"}
    machine = known.get(machine, machine)
    # These systems run Intel programs, and early releases were built for nothing else.
    if machine == "arm64" and (
        system == "windows"
        or (system == "darwin" and binary.terraform(version).lacks(BUILT_FOR_APPLE_SILICON))
    ):
        machine = "amd64"
    return f"{system}_{machine}"
