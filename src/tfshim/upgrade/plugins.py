"""Letting a private copy find the providers that the user's directory has."""

import os
import re
import shutil
from contextlib import suppress

from tfshim import cache, files
from tfshim.ask import ask
from tfshim.capabilities import LOCK_FILE, PROVIDER_SOURCES
from tfshim.errors import ShimError
from tfshim.invocation.parse import parse
from tfshim.libraries import json
from tfshim.process.call import Call


def directories(call: Call) -> list[str]:
    """Each -plugin-dir, given now or at `init`, whose layout this call's release reads."""
    given = call.invocation.values("-plugin-dir") + parse(["init"], os.environ).values(
        "-plugin-dir"
    )
    with suppress(ShimError, ValueError):
        given += json.loads(files.read_text(os.path.join(call.data_directory, "plugin_path")))

    def has_hosts(folder: str) -> bool:
        named = (os.path.join(folder, name) for name in cache.listing(folder, ("",)) if "." in name)
        return any(map(os.path.isdir, named))

    folders = dict.fromkeys(call.path(str(path)) for path in given)
    return [path for path in folders if has_hosts(path) == call.binary.has(PROVIDER_SOURCES)]


def flags(call: Call) -> list[str]:
    return [f"-plugin-dir={path}" for path in directories(call)]


def lend(call: Call, data_directory: str) -> None:
    """Give an old release copies of the installed providers, as its `init` may prune them."""
    own = os.path.join(call.data_directory, "plugins")
    files.private_directory(data_directory)
    if call.binary.lacks(PROVIDER_SOURCES) and os.path.isdir(own):
        with suppress(shutil.Error):  # a link to a cache that is gone
            unwanted = shutil.ignore_patterns("*.json")
            shutil.copytree(
                own, os.path.join(data_directory, "plugins"), ignore=unwanted, dirs_exist_ok=True
            )
    if chosen := directories(call):
        files.publish(os.path.join(data_directory, "plugin_path"), json.dumps(chosen).encode())


def installed(call: Call) -> dict[str, str]:
    """The providers' versions, for a release that has no lock file to keep them in."""
    if not call.binary.lacks(LOCK_FILE):
        return {}
    said = ask(call, "version").stdout.decode(errors="replace")
    return dict(re.findall(r"(?m)^\+ provider(?:\.| \S*/)([\w-]+) v(\d+\.\d+\.\d+)\r?$", said))
