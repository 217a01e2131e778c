"""Terraform finds terraform.tfvars, *.auto.tfvars and *.tf itself, so no copy can stand in."""

from tfshim import notes
from tfshim.configuration import encodings
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Finding, Fix, Result, on
from tfshim.state import document


def examine(call: Call, _state: "document.State | None" = None) -> list[Finding]:
    paths = encodings.unreadable_automatic_files(call)
    problem = f"Terraform cannot read the encoding of {notes.listed(paths)}"
    return [Finding(problem, encodings.how_to_save(paths[0]))] if paths else []


def explain(call: Call, result: Result) -> str | None:
    found = examine(call) if result.status == 1 or result.errors else []
    return f"{found[0].problem}. {found[0].advice}" if found else None


FIX = Fix(
    id="auto-file-encoding",
    kind=HINTS,
    summary="Names an automatically loaded file whose encoding Terraform cannot read.",
    report="https://github.com/hashicorp/terraform/issues/18618",
    versions=EVERY_RELEASE,
    commands=on("init", "plan", "apply", "destroy", "refresh", "import"),
    explain=explain,
    only_on_failure=True,
    examine=examine,
)
