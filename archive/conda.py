"""What the build takes from conda-forge: its own tools, and the Python and glibc that it packs."""

import asyncio
from pathlib import Path

import platformdirs
import rattler
from rattler.package import BuildString

CHANNELS = ["conda-forge"]
PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
PYTHON = "3.11"  # the one that the tests run on, and quicker to start than later ones
OLDEST_SYSTEM = {"__glibc": "2.17", "__linux": "3.10", "__unix": "0"}
# For systems without glibc. Later ones need a newer processor, and calls that old Docker forbids.
OWN_GLIBC = "2.28"
# OpenSSL reads its configuration and its modules below the prefix that it was installed for.
# Nobody can put a file below this one.
NOWHERE = "/dev/null"


def tools() -> Path:
    """The directory with a cross compiler, tools for ELF files, and Python with pip."""
    prefix = platformdirs.user_cache_path("tfshim-build")
    specs = ["zig 0.14.*", "elfutils", "patchelf", f"python {PYTHON}.*", "pip"]
    here = rattler.VirtualPackage.detect()
    records = asyncio.run(rattler.solve(CHANNELS, specs, virtual_packages=here))
    asyncio.run(rattler.install(records, prefix, show_progress=False))
    return prefix


def runtime(machine: str, prefix: Path) -> dict[str, rattler.PrefixRecord]:
    """Install Python and glibc for a machine. Returns the packages by name."""
    asyncio.run(_install_runtime(rattler.Platform(PLATFORMS[machine]), prefix))
    records = map(rattler.PrefixRecord.from_path, prefix.glob("conda-meta/*.json"))
    return {record.name.normalized: record for record in records}


async def _install_runtime(platform: rattler.Platform, prefix: Path) -> None:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), BuildString("0")
        )
        for name, version in OLDEST_SYSTEM.items()
    ]
    records = await rattler.solve(
        CHANNELS, [f"python {PYTHON}.*"], platforms=[platform, "noarch"], virtual_packages=system
    )
    glibc = f"sysroot_{platform} {OWN_GLIBC}.*"
    (builds,) = await rattler.Gateway().query(CHANNELS, ["noarch"], [glibc], recursive=False)
    await rattler.install(
        [*records, max(builds, key=lambda record: record.build_number)],
        prefix,
        platform=platform,
        show_progress=False,
        alternative_target_prefix=NOWHERE,
    )
