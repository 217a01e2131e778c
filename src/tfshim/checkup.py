"""What is wrong with a set-up, a binary, a configuration and its state. It only reads."""

import os
from typing import NamedTuple

from tfshim import cache, fixes, installer, shells
from tfshim.errors import ShimError, describe
from tfshim.fixes import Finding, Fix
from tfshim.releases import search
from tfshim.settings import Settings
from tfshim.state import document, stores
from tfshim.terraform import config
from tfshim.terraform.binary import TERRAFORM, Binary, release
from tfshim.terraform.call import Call

# The last patch of each Terraform minor release, as far as the catalogue knows.
LAST_PATCHES = """0.11.15 0.12.31 0.13.7 0.14.11 0.15.5 1.0.11 1.1.9 1.2.9 1.3.10 1.4.7 1.5.7 1.6.6
1.7.5 1.8.5 1.9.8 1.10.5 1.11.4 1.12.2 1.13.5 1.14.9 1.15.9""".split()  # noqa: SIM905


class Fault(NamedTuple):
    fix: Fix
    fixed_in: str


def faults(binary: Binary) -> tuple[list[Fault], str]:
    """The faults of this release that a later one lacks, and the nearest that has none of them."""
    later = [
        binary._replace(version=f"{major}.{minor}.{patch}")
        for major, minor, last in map(release, LAST_PATCHES)
        for patch in range(last + 1)
        if (major, minor, patch) > release(binary.version) and binary.product == TERRAFORM
    ]
    found = [
        Fault(fix, next(other.version for other in later if not fix.covers(other)))
        for fix in fixes.catalogue()
        if later and fix.covers(binary) and not fix.covers(later[-1])
    ]
    clear = (other.version for other in later if not any(f.fix.covers(other) for f in found))
    return found, next(clear, "") if found else ""


def shim_position(name: str, settings: Settings) -> tuple[str, Finding | None]:
    programs = list(search.on_path(name, cache.Inputs()))
    if programs and search.is_shim(programs[0]):
        return f"first on PATH: {programs[0]}", None
    shims = [*filter(search.is_shim, programs), *installer.remembered(settings)]
    if not shims:
        return "not installed; `tfshim install` does it", None
    line = shells.path_line(shells.for_profile(), os.path.dirname(shims[0]))
    problem = f"`{name}` does not run the shim" + (f", but {programs[0]}" if programs else "")
    return "installed, but not first on PATH", Finding(problem, f"Add to your profile: {line}")


def _examines(fix: Fix, binary: Binary) -> bool:
    # What a pre-flight repair mends stays in the state when the binary changes.
    return fix.covers(binary) or bool(fix.repair)


def findings(call: Call) -> list[tuple[str, Finding]]:
    """Each with the id of the fix that found it."""
    found = [
        ("configuration", Finding(f"tfshim cannot parse {path}", "Run `terraform validate`."))
        for path in config.root(call).unread
    ]
    try:
        state = stores.source(call).read().state
    except ShimError as error:
        state = document.ABSENT
        found.append(("state", Finding("the state cannot be read", str(error))))
    for fix in fixes.catalogue():
        if fix.examine and fix.enabled(call.settings) and _examines(fix, call.binary):
            try:
                found += [(fix.id, finding) for finding in fix.examine(call, state)]
            except Exception as error:  # one check that fails must not hide the others
                found.append((fix.id, Finding("this check could not run", describe(error))))
    return found
