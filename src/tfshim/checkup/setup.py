"""Whether the shim stands in front of the real binary."""

import os
import re

from tfshim import cache, files, handover, installer, shells, spawn
from tfshim.errors import ShimError
from tfshim.fixes import Finding
from tfshim.releases import search
from tfshim.settings import Settings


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
