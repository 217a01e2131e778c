"""Windows PowerShell's `>` writes UTF-16, and its `-Encoding utf8` adds a byte order mark.

Terraform gets a private UTF-8 copy. The user's file is not changed.
"""

import os

from tfshim import files, notes, scratch
from tfshim.configuration import encodings
from tfshim.errors import ShimError
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Result, Rewrite, Run, on, rewritten
from tfshim.invocation.parse import SETTINGS_FLAGS, Flag

ID = "file-encoding"
MAX_BYTES = 2 * 1024**3


def _as_utf8(call: Call, name: str) -> str:
    if not encodings.unreadable(call, path := call.path(name)):
        return name
    text = files.read_text(path, MAX_BYTES)
    if call.invocation.command == "state push" and encodings.garbled(text):
        raise ShimError(
            "the shell garbled the non-ASCII text in this state, and pushing it would corrupt "
            'names and values. Pull it again with: cmd /c "terraform state pull > state.json"'
        )
    return scratch.save(os.path.basename(path), text.encode())  # Terraform goes by the suffix


def rewrite(call: Call) -> Rewrite | None:
    names = []

    def swap(name: str) -> str:
        if (copy := _as_utf8(call, name)) != name:
            names.append(name)
        return copy

    def swap_value(flag: Flag, value: str) -> str:
        return swap(value) if flag.name in SETTINGS_FLAGS else value

    new = call.invocation.with_values(swap_value)
    if new.command == "state push" and len(new.operands) == 1:
        copy = swap(new.operands[0])
        new = new.with_operands(copy) if names else new
    return rewritten(call, new, f"Terraform cannot read {notes.listed(names)}; using a UTF-8 copy")


def wrap(call: Call, run: Run) -> Result:
    """For `state push -`."""
    spooled = call.with_stdin_kept().stdin
    try:
        readable = _as_utf8(call, spooled)
    except ShimError as error:  # stdin is used up, so the plain run cannot be the fallback
        notes.note(ID, str(error))
        readable = spooled
    if readable != spooled:
        notes.note(ID, "Terraform cannot read the encoding of stdin; using a UTF-8 copy")
    return run(call._replace(stdin=readable))


FIX = Fix(
    id=ID,
    kind=ARGUMENTS,
    summary="Lets `state push`, `-var-file` and `-backend-config` take UTF-16 and BOM files.",
    report="https://github.com/hashicorp/terraform/issues/24986",
    versions=EVERY_RELEASE,
    commands=on(
        "init", "plan", "apply", "destroy", "refresh", "import", "console", only_with=SETTINGS_FLAGS
    )
    | on("state push"),
    rewrite=rewrite,
    when=lambda call: (call.invocation.command, call.invocation.operands) == ("state push", ["-"]),
    wrap=wrap,
)
