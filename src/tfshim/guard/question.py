"""Terraform's own question, for an answer that comes from a pipe or a file."""

import os
from contextlib import suppress

from tfshim import notes
from tfshim.terraform.binary import PRODUCT_NAMES
from tfshim.terraform.call import Call

MAX_ANSWER = 4096


def approved(call: Call) -> bool:
    plain = call.invocation.enabled("-no-color")
    reset, bold = ("", "") if plain else ("\x1b[0m", "\x1b[1m")
    where = "" if call.workspace == "default" else f' in workspace "{call.workspace}"'
    notes.write(
        notes.STDOUT,
        (
            f"{reset}{bold}\nDo you want to perform these actions{where}?{reset}\n"
            f"  {PRODUCT_NAMES[call.binary.product]} will perform the actions described above.\n"
            f"  Only 'yes' will be accepted to approve.\n\n  {bold}Enter a value:{reset} {reset}"
        ).encode(errors="replace"),
    )
    answer = _line()
    if not answer.endswith(b"\n") and call.binary.since("0.15"):
        word = b"error" if call.binary.since("1.1") else b"Error"
        notes.write(notes.STDERR, b"\nError: %b asking for approval: EOF\n\n" % word)
        return False
    notes.write(notes.STDOUT, b"\n")
    if answer.rstrip() == b"yes":
        return True
    if call.binary.since("0.12"):
        notes.write(notes.STDOUT, b"Apply cancelled.\n")
    else:
        notes.write(notes.STDERR, b"\nError: Apply cancelled.\n\n\n")
    return False


def _line() -> bytes:
    """A byte at a time, so that what follows the answer stays for the next reader."""
    line = b""
    with suppress(OSError):
        while len(line) < MAX_ANSWER and not line.endswith(b"\n") and (byte := os.read(0, 1)):
            line += byte
    return line
