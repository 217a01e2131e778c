"""What is wrong with a set-up, a binary, a configuration and its state. It only reads."""

import os
import re
from typing import NamedTuple

from tfshim import cache, catalogue, files, handover, installer, shells, spawn
from tfshim.binary import TERRAFORM, Binary, version_numbers
from tfshim.capabilities import LAST_PATCHES
from tfshim.configuration import config
from tfshim.errors import ShimError, describe
from tfshim.fixes import Finding, Fix
from tfshim.guard import codes
from tfshim.process.call import Call
from tfshim.releases import search
from tfshim.settings import Settings
from tfshim.state import document, stores


class Fault(NamedTuple):
    fix: Fix
    fixed_in: str


def faults(binary: Binary) -> tuple[list[Fault], str]:
    """The faults of this release that a later one lacks, and the nearest that has none of them."""
    later = [
        binary._replace(version=f"{major}.{minor}.{patch}")
        for major, minor, last in map(version_numbers, LAST_PATCHES)
        for patch in range(last + 1)
        if (major, minor, patch) > version_numbers(binary.version) and binary.product == TERRAFORM
    ]
    found = [
        Fault(fix, next(other.version for other in later if not fix.covers(other)))
        for fix in catalogue.everything()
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


def in_front(name: str) -> str:
    """Say that `name` runs the shim and which binary is behind it, or raise."""
    first = next(search.on_path(name, cache.Inputs()), "")
    if not (first and search.is_shim(first)):
        raise ShimError(
            f"`{name}` runs {first or 'nothing'}, and not the shim, so this job is not guarded. "
            "Run `tfshim install`, and put its directory first on PATH."
        )
    # The shim itself is run, since one whose Python is gone looks like any other.
    status, said = spawn.output([first, "version"], handover.environment({**handover.QUIET}), 600)
    if status or not (release := re.search(r"(?:Terraform|OpenTofu) v\S+", files.decode(said))):
        raise ShimError(
            f"the shim {first} is in place, but `{name} version` fails. Run it to see why."
        )
    return f"`{name}` is the shim {first}, in front of {release[0]}"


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
    if spent := codes.spent(call, state):
        problem = f"these approvals are spent: {', '.join(spent)}"
        found.append((catalogue.GUARD.id, Finding(problem, "Remove them from `approve`.")))
    for fix in catalogue.everything():
        if (
            fix.examine
            and fix.enabled(call.settings)
            and (fix.outlasts_its_releases or fix.covers(call.binary))
        ):
            try:
                found += [(fix.id, finding) for finding in fix.examine(call, state)]
            except Exception as error:  # one check that fails must not hide the others
                found.append((fix.id, Finding("this check could not run", describe(error))))
    return found
