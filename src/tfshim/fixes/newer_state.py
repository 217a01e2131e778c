"""Releases up to 0.13 cannot read a state that a newer one wrote. 0.11 lists it as empty."""

from tfshim.fixes import Fix, in_errors
from tfshim.invocation import glance
from tfshim.terraform.binary import release
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

_NEWER = r"created by Terraform v([\w.-]+), which is newer|written by Terraform '([\w.-]+)'"


def _newer_local_writer(call: Call) -> str:
    from tfshim.terraform import backend

    stamp = backend.local_stamp(call)
    return stamp.writer if stamp and release(stamp.writer) > release(call.binary.version) else ""


def explain(call: Call, result: Result) -> str | None:
    if found := in_errors(result, _NEWER):
        writer = found[1] or found[2]
    elif call.invocation.command == "state list" or in_errors(result, "future Terraform|newer"):
        writer = _newer_local_writer(call)
    else:
        return None
    return writer and (
        f"Terraform {writer} wrote this state, and {call.binary} cannot read it. "
        f"Run `tfshim pin {writer}`, and never edit the version in the state."
    )


FIX = Fix(
    id="newer-state",
    summary="Names the release to use when a newer one has written the state.",
    report="https://github.com/hashicorp/terraform/issues/23290",
    versions={"terraform": "<0.14"},
    commands=("init", "plan", *glance.WRITING),
    explain=explain,
)
