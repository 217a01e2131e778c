"""CI artifacts and zip files drop the providers' execute bit, and `init` does not restore it."""

import os

from tfshim import cache, notes, prescan
from tfshim.configuration import plugins
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Finding, Fix, Result, Run, on
from tfshim.state import document

ID = "provider-mode"


def _names(paths: list[str]) -> str:
    return notes.listed(map(os.path.basename, paths))


def wrap(call: Call, run: Run) -> Result:
    if paths := plugins.unrunnable(call.data_directory, cache.Inputs()):
        for path in paths:
            mode = os.stat(path).st_mode
            os.chmod(path, mode | (mode & 0o444) >> 2)  # for whoever may read it
        notes.note(ID, f"made {_names(paths)} executable again")
    return run(call)


def examine(call: Call, _state: "document.State") -> list[Finding]:
    paths = plugins.unrunnable(call.data_directory, cache.Inputs())
    advice = "The next command through the shim restores it."
    return [Finding(f"{_names(paths)} has lost its execute bit", advice)] if paths else []


FIX = Fix(
    id=ID,
    kind=ARGUMENTS,
    summary="Restores the execute bit of installed providers.",
    report="https://github.com/hashicorp/terraform/issues/24010",
    versions=EVERY_RELEASE,
    commands=on(prescan.ANY_COMMAND),
    wrap=wrap,
    examine=examine,
)
