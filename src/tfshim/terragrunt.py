"""terragrunt runs Terraform in a copy of a unit, in a cache that may be anywhere."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from tfshim import files
from tfshim.libraries import base64, hashlib, psutil

CONFIGURATIONS = ("terragrunt.hcl", "terragrunt.hcl.json")
_DIGEST = r"[\w-]{27}"
_PASSED_OVER = (".git", ".terraform", ".terragrunt-cache", "node_modules")


def cache_of(directory: str) -> str:
    """The folder above `directory` that is named after a unit, if this is a cache."""
    for folder in files.upwards(directory):
        above = os.path.dirname(folder)
        named = (re.fullmatch(_DIGEST, os.path.basename(path)) for path in (folder, above))
        if len(os.path.basename(folder)) == 27 and all(named):
            return above
    return ""


def is_unit(directory: str) -> bool:
    configured = any(os.path.isfile(os.path.join(directory, name)) for name in CONFIGURATIONS)
    return configured and not cache_of(directory)


def unit_of(directory: str) -> str:
    """The unit that this is the cache of. terragrunt leaves only the digest of its path."""
    if not (cache := cache_of(directory)):
        return ""
    holder = os.path.dirname(cache)
    if os.path.basename(holder) == ".terragrunt-cache" and is_unit(os.path.dirname(holder)):
        return os.path.dirname(holder)
    return next((f for f in _candidates() if _digest(f) == os.path.basename(cache)), "")


def starting_points() -> list[str]:
    """Where the terragrunt above this process was started, and where it was sent."""
    started = [os.environ.get("PWD", "")]
    sent = [os.environ.get(name, "") for name in ("TG_WORKING_DIR", "TERRAGRUNT_WORKING_DIR")]
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            if "terragrunt" in process.name():
                started.append(process.cwd())
                line = "\0".join(process.cmdline())
                sent += re.findall(r"-(?:terragrunt-)?working-dir[=\0]([^\0]+)", line)
                sent += map(os.path.dirname, re.findall(r"-config[=\0]([^\0]+)", line))
    places = (
        os.path.join(start, path)
        for path in (*filter(None, sent), "")
        for start in started
        if start
    )
    folders = (os.path.normpath(place) for place in places if os.path.isdir(place))
    return [folder for folder in dict.fromkeys(folders) if not cache_of(folder)]


def _candidates() -> Iterator[str]:
    """The starting points, the folders below them, and then the rest of their repositories."""
    yield from (starts := starting_points())
    above = (folder for start in starts for folder in files.upwards(start))
    repositories = [folder for folder in above if os.path.exists(os.path.join(folder, ".git"))]
    for top in dict.fromkeys(starts + repositories):
        for folder, names, _ in os.walk(top) if os.path.dirname(top) != top else ():
            names[:] = (name for name in names if name not in _PASSED_OVER)
            yield from (os.path.join(folder, name) for name in names)


def _digest(path: str) -> str:
    # https://github.com/gruntwork-io/terragrunt/blob/v1.0.6/internal/util/hash.go
    digest = hashlib.sha1(os.fsencode(path.replace(os.sep, "/")), usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
