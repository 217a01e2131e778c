"""Up to 0.12, `init -plugin-dir` took a directory of files such as `terraform-provider-aws_v2.7.0`.

From 0.13 on, each must stand under HOST/NAMESPACE/TYPE/VERSION/OS_ARCH. The shim lays out links to
them in the data directory, for each provider whose source is certain, and runs `init` again.
"""

import os
import re
import sys

from tfshim import cache, files, notes
from tfshim.configuration import config
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Result, Run, on
from tfshim.invocation.parse import flag
from tfshim.libraries import shutil
from tfshim.releases import sources
from tfshim.upgrade import providers

ID = "flat-plugin-dir"
MIRROR = "tfshim-plugins"
_FILE = r"terraform-provider-([a-z0-9-]+)(?:_v(\d+\.\d+\.\d+(?:-[\w.-]+?)?)(?:_x\d+)?)?(?:\.exe)?"
_MISSING = r"provider ([\w.:-]+/[\w-]+/[\w-]+) was not found in any of the search locations"


def flat_files(call: Call) -> dict[str, dict[str, str]]:
    """The path of each file, by its provider's type and its version, if its name has one."""
    found: dict[str, dict[str, str]] = {}
    for folder in map(call.path, call.invocation.values("-plugin-dir")):
        for name in cache.listing(folder, ("",)):
            path = os.path.join(folder, name)
            if (parts := re.fullmatch(_FILE, name)) and os.path.isfile(path):
                found.setdefault(parts[1], {}).setdefault(parts[2] or "", path)
    return found


def _doubt(call: Call, source: str, missing: list[str], versions: dict[str, str]) -> str:
    _, namespace, kind = source.split("/")
    if sum(other.endswith(f"/{kind}") for other in missing) > 1 and namespace != "-":
        return f"the file of {kind} could be that of more than one source. Lay it out by hand."
    if not any(versions):
        return f"{versions['']} has no version. Rename it so that it ends in _v1.0.0, or the like."
    # Terraform assumes this namespace for any provider that has no source.
    assumed = namespace == "hashicorp" and kind not in providers.HASHICORPS_OWN
    if assumed and not _is_written(call, f"{namespace}/{kind}"):
        return (
            f"nothing says whose provider {kind} is. Add its `source` to `required_providers`, in "
            "each module that uses it."
        )
    return ""


def _is_written(call: Call, source: str) -> bool:
    modules = (module for _, module in config.tree(call, "module|required_providers"))
    lists = (inner for m in modules for outer in m.all("terraform") for inner in outer.blocks)
    return any(f'{source}"' in block.source.lower() for block in lists)


def _link(call: Call, source: str, version: str, path: str) -> None:
    platform = sources.platform_of(call.binary.version)
    folder = os.path.join(call.data_directory, MIRROR, *source.split("/"), version, platform)
    os.makedirs(folder, exist_ok=True)
    for name in os.listdir(folder):
        files.discard(os.path.join(folder, name))
    make = shutil.copy if sys.platform == "win32" else os.symlink  # there a link takes a privilege
    make(path, os.path.join(folder, os.path.basename(path)))


def wrap(call: Call, run: Run) -> Result:
    result, flat = run(call := call.repeatable()), flat_files(call)
    missing = list(dict.fromkeys(found[1] for found in result.sole_cause(_MISSING)))
    here = {source: flat[kind] for source in missing if (kind := source.split("/")[2]) in flat}
    if doubts := [d for source in here if (d := _doubt(call, source, missing, here[source]))]:
        return result.with_note(ID, f"the plugin directory is flat, and {doubts[0]}")
    if not here:
        return result
    for source, versions in here.items():
        for version in filter(None, versions):
            _link(call, source, version, versions[version])
    names = notes.listed(source.partition("/")[2] for source in here)
    notes.note(ID, f"the plugin directory is flat; linked to {names} in it, and trying again")
    mirror = flag("-plugin-dir", os.path.join(call.data_directory, MIRROR))
    # The first run has fetched the module already.
    return run(call.with_invocation(call.invocation.without("-from-module"), mirror))


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="Lets `init -plugin-dir` take a flat directory, where the sources are certain.",
    report="https://github.com/hashicorp/terraform/blob/v0.13.0/CHANGELOG.md",
    versions=EVERY_RELEASE | {"terraform": ">=0.13"},
    commands=on("init", only_with=("-plugin-dir",)),
    when=flat_files,
    wrap=wrap,
    mends_errors=True,
)
