"""Releases up to 0.13 cannot read a state that a newer one wrote. 0.11 lists it as empty."""

from tfshim import prescan
from tfshim.binary import terraform, version_numbers
from tfshim.configuration import backend
from tfshim.fixes import HINTS, Call, Finding, Fix, Result, on
from tfshim.state import document
from tfshim.upgrade import upgrade_command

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
    return writer and "{0.problem}. {0.advice}".format(_unreadable(call, writer))


def _unreadable(call: Call, writer: str) -> Finding:
    return Finding(
        f"Terraform {writer} wrote this state, and {call.binary} cannot read it",
        f"Run `tfshim pin {writer}`, or `{upgrade_command(terraform(writer))} --write` to have the "
        "files ported too. Never edit the version in the state.",
    )


def examine(call: Call, _: "document.State") -> list[Finding]:
    writer = _newer_local_writer(call)
    return [_unreadable(call, writer)] if writer else []


FIX = Fix(
    id="newer-state",
    kind=HINTS,
    summary="Names the release to use when a newer one has written the state.",
    report="https://github.com/hashicorp/terraform/issues/23290",
    versions={"terraform": "<0.14"},
    commands=on("init", "plan", *prescan.WRITING),
    explain=explain,
    only_on_failure=True,
    examine=examine,
)
