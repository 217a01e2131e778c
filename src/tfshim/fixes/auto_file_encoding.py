"""Terraform finds terraform.tfvars, *.auto.tfvars and *.tf itself, so no copy can stand in."""

from typing import TYPE_CHECKING

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Finding, Fix
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State


def examine(call: Call, _state: "State | None" = None) -> list[Finding]:
    from tfshim import shells
    from tfshim.terraform import encodings

    paths = encodings.unreadable_automatic_files(call)
    if not paths:
        return []
    first = shells.quote(paths[0], "pwsh")
    return [
        Finding(
            f"Terraform cannot read the encoding of {notes.listed(paths)}",
            "Save as UTF-8 with no byte order mark. In PowerShell: "
            f"[IO.File]::WriteAllText({first}, [IO.File]::ReadAllText({first}))",
        )
    ]


def explain(call: Call, result: Result) -> str | None:
    found = examine(call) if result.status == 1 or b"Error" in result.stderr else []
    return f"{found[0].problem}. {found[0].advice}" if found else None


FIX = Fix(
    id="auto-file-encoding",
    summary="Names an automatically loaded file whose encoding Terraform cannot read.",
    report="https://github.com/hashicorp/terraform/issues/18618",
    versions=EVERY_RELEASE,
    commands=("init", "plan", "apply", "destroy", "refresh", "import"),
    explain=explain,
    examine=examine,
)
