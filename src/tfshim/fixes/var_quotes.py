"""Shells strip the inner quotes from `-var 'zones=["a","b"]'`, and Terraform rejects the rest.

A value that Terraform accepts is never rewritten, since a working pipeline may depend on it.
"""

from tfshim import notes, prescan
from tfshim.configuration import config
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Rewrite, on
from tfshim.invocation import values
from tfshim.invocation.parse import Flag, Invocation

MAX_PIECES = 1000


def reading(call: Call, assignment: str) -> values.Reading | None:
    name, _, value = assignment.partition("=")
    if not value.lstrip().startswith(("[", "{")):
        return None
    block = config.root(call, "variable").find("variable", name)
    declared = block.attributes.get("type") if block else None
    return (
        values.read(value, values.parse_type(declared.text or declared.source))
        if declared
        else None
    )


def _joined(call: Call, invocation: Invocation) -> Invocation:
    """Take back the pieces that were split off between a value's elements."""
    while invocation.flags and invocation.flags[-1].name == "-var":
        text = invocation.flags[-1].value or ""
        for count, word in enumerate(invocation.tail[:MAX_PIECES], 1):
            closes = word.startswith(("]", "}"))
            if not (closes or word[:1] in ("=", ":") or text.endswith(tuple(",:=[{"))):
                return invocation
            text += word if closes else " " + word
            if word.endswith(("]", "}")) and reading(call, text):
                invocation = invocation.extend_last_flag(text, count)
                break
        else:
            break
    return invocation


def rewrite(call: Call) -> Rewrite | None:
    mended, misread = [], []

    def mend(flag: Flag, assignment: str) -> str:
        read = reading(call, assignment) if flag.name == "-var" else None
        name = assignment.partition("=")[0]
        if read and read.misread:
            misread.append(name)
        new = f"{name}={read.text}" if read and read.rejected else assignment
        if flag.name == "-var" and new not in call.invocation.values("-var"):
            mended.append(name)
        return new

    invocation = _joined(call, call.invocation).with_values(mend)
    said = []
    if mended:
        said.append(
            f"put back the quotes in -var {notes.listed(mended)}, taking each comma to end an item"
        )
    if misread:
        said.append(
            f"Terraform reads the unquoted items of -var {notes.listed(misread)} as numbers or "
            "sums, not as they are written. Quote them, or use a -var-file"
        )
    return Rewrite(call.with_invocation(invocation), "; ".join(said)) if said else None


FIX = Fix(
    id="var-quotes",
    kind=ARGUMENTS,
    summary="Restores the quotes inside a list or map given to `-var`, by its declared type.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on(
        "plan",
        "apply",
        "destroy",
        "refresh",
        "import",
        "console",
        "test",
        "init",
        only_with=(prescan.DAMAGED,),
    ),
    rewrite=rewrite,
)
