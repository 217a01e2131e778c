"""Releases up to 0.13 cannot read a state that a newer one wrote. 0.11 lists it as empty."""

from tfshim import prescan
from tfshim.binary import version_numbers
from tfshim.configuration import backend
from tfshim.fixes import HINTS, Call, Fix, Result, on

_NEWER = r"created by Terraform v([\w.-]+), which is newer|written by Terraform '([\w.-]+)'"


def _newer_local_writer(call: Call) -> str:
    found = backend.local_header(call)
    return (
        found.writer
        if found and version_numbers(found.writer) > version_numbers(call.binary.version)
        else ""
    )


def explain(call: Call, result: Result) -> str | None:
    if found := result.search(_NEWER):
        writer = found[1] or found[2]
    elif call.invocation.command == "state list" or result.search("future Terraform|newer"):
        writer = _newer_local_writer(call)
    else:
        return None
    return writer and (
        f"Terraform {writer} wrote this state, and {call.binary} cannot read it. "
        f"Run `tfshim pin {writer}`, and never edit the version in the state."
    )


FIX = Fix(
    id="newer-state",
    kind=HINTS,
    summary="Names the release to use when a newer one has written the state.",
    report="https://github.com/hashicorp/terraform/issues/23290",
    versions={"terraform": "<0.14"},
    commands=on("init", "plan", *prescan.WRITING),
    explain=explain,
    only_on_failure=True,
)
