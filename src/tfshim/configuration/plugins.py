"""The providers that `init` has installed."""

import os
import sys

from tfshim.cache import Inputs

MAX_DEPTH = 6  # HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/FILE, where a link may lead in a circle


def unrunnable(data_directory: str, inputs: Inputs) -> list[str]:
    """Those that have no execute bit."""
    if sys.platform == "win32":
        return []
    roots = (os.path.join(data_directory, name) for name in ("providers", "plugins"))
    programs = [path for root in roots if inputs.exists(root) for path in _programs(root)]
    return [path for path in programs if inputs.exists(path) and not os.stat(path).st_mode & 0o111]


def _programs(folder: str, depth: int = 1) -> list[str]:
    found = []
    for entry in os.scandir(folder) if os.access(folder, os.R_OK | os.X_OK) else ():
        if entry.is_dir():
            found += _programs(entry.path, depth + 1) if depth < MAX_DEPTH else []
        elif entry.name.startswith("terraform-provider-"):
            found.append(entry.path)
    return found
