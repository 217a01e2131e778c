"""The real programs that the tests run, from conda-forge, cached outside the tree."""

import asyncio
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

CACHE = Path(os.environ.get("TFSHIM_TEST_CACHE") or platformdirs.user_cache_dir("tfshim-tests"))
OLD_TOFU, TOFU = "tofu-1.9.1", "tofu-1.11.5"
RELEASES = ("0.11.14", "0.12.31", "0.13.7", "1.3.9", "1.5.7", "1.9.8", "1.10.0", "1.13.5")
RELEASES += ("1.15.5", OLD_TOFU, TOFU)
PROVIDERS = (("null", "2.1.2"), ("local", "1.4.0"), ("random", "2.2.1"), ("random", "3.1.0"))
TOOLS = {"terragrunt": "terragrunt==1.0.6", "consul": "consul==1.7.3", "actionlint": "actionlint"}
TOOLS["mise"] = "mise==2026.4.3"
POWERSHELL = "powershell==7.6.6"


def _spec(release):
    return f"opentofu=={release[5:]}" if "tofu" in release else f"terraform=={release}"


def _prefix(spec):
    return CACHE / spec.replace("==", "-")


def terraform(release):
    if release in RELEASES:
        return _prefix(_spec(release)) / "bin" / ("tofu" if "tofu" in release else "terraform")
    return Path(os.environ["TFSHIM_TEST_BINARIES"], release, "terraform")


def extra_releases():
    """Releases that conda-forge lacks, from $TFSHIM_TEST_BINARIES/<version>/terraform."""
    folder = os.environ.get("TFSHIM_TEST_BINARIES")
    return sorted(path.parent.name for path in Path(folder).glob("*/terraform")) if folder else []


def tool(name):
    return _prefix(POWERSHELL if name == "pwsh" else TOOLS[name]) / "bin" / name


def plugins(layout):
    """The providers: for "0.11", "flat" for 0.12, or as a "mirror" for later releases."""
    return CACHE / "plugins" / layout


async def install(specs, solved=(), subdir=None):
    import rattler

    gateway = rattler.Gateway()
    target = rattler.Platform(subdir) if subdir else rattler.Platform.current()
    for spec in (*specs, *solved):
        prefix = _prefix(spec)
        if (prefix / "ready").exists():
            continue
        print(f"installing {spec}", file=sys.stderr)
        if spec in solved:
            records = await rattler.solve(
                ["conda-forge"],
                [spec],
                gateway=gateway,
                platforms=[target, "noarch"],
                virtual_packages=rattler.VirtualPackage.detect(),
            )
        else:
            (found,) = await gateway.query(["conda-forge"], [target], [spec], recursive=False)
            if not found:
                sys.exit(f"conda-forge has no {spec} for {target}")
            records = [max(found, key=lambda record: (record.version, record.build_number))]
        await rattler.install(records, prefix, platform=target, show_progress=False)
        (prefix / "ready").touch()


def _provider_host(release):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tf").write_text('provider "null" {}\n')
        environ = {"CHECKPOINT_DISABLE": "1", "HOME": folder}
        said = subprocess.check_output([terraform(release), "providers"], cwd=folder, env=environ)
    return re.search(r"provider\[([^/]+)/", said.decode())[1]


def _lay_out_providers():
    machine = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    system = f"{sys.platform}_{machine}"
    hosts = [_provider_host("1.15.5"), _provider_host(TOFU)]
    for name, version in PROVIDERS:
        prefix = _prefix(f"terraform-provider-{name}=={version}")
        source = next(p for p in prefix.rglob(f"terraform-provider-{name}_v*") if p.is_file())
        mirrored = [plugins("mirror") / h / "hashicorp" / name / version / system for h in hosts]
        oldest = [plugins("0.11")] if version < "3" else []  # it would pick one that it cannot run
        for folder in (*oldest, plugins("flat"), *mirrored):
            if not (folder / source.name).exists():
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, folder / source.name)
    (CACHE / "plugins" / "host").write_text(hosts[0])


if __name__ == "__main__":
    providers = [f"terraform-provider-{name}=={version}" for name, version in PROVIDERS]
    if sys.argv[1:] == ["demo"]:
        asyncio.run(install([*map(_spec, ("0.12.31", "1.15.5", TOFU)), *providers]))
    else:
        asyncio.run(install([*map(_spec, RELEASES), *providers, *TOOLS.values()], [POWERSHELL]))
    _lay_out_providers()
