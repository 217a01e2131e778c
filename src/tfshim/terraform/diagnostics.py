"""Terraform's errors as text to match: no colour, no boxes, no wrapping."""

import re
from typing import NamedTuple

from tfshim.invocation import address
from tfshim.terraform.streams import Result


class Diagnostic(NamedTuple):
    summary: str
    detail: str


def plain(output: bytes) -> str:
    """The lines of `output` without colour or box drawing."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", output.decode(errors="replace"))
    return re.sub(r"(?m)^[│╷╵] ?", "", text.replace("\r\n", "\n"))


def flat(output: bytes) -> str:
    """`output` as one line, so that a phrase matches however it was wrapped."""
    return " ".join(plain(output).split())


def errors(output: bytes) -> list[Diagnostic]:
    parts = re.split(r"(?m)^(Error|Warning): (.*)$", plain(output))
    return [
        Diagnostic(summary.strip(), " ".join(detail.split()))
        for severity, summary, detail in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        if severity == "Error"
    ]


def addresses(result: Result, pattern: str) -> list[address.Address]:
    """The address that `pattern` finds in each error, if there is no error of another kind."""
    if result.status != 1 or result.interrupted:
        return []
    named = [re.search(pattern, error.detail) for error in errors(result.stderr)]
    parsed = [address.parse(found[1].replace('\\"', '"')) if found else None for found in named]
    return list(dict.fromkeys(filter(None, parsed))) if all(parsed) else []


def headline(output: bytes) -> str:
    """The first error, cut where values or addresses with credentials could begin."""
    found = errors(output)
    line = found[0].summary if found else plain(output).strip().partition("\n")[0]
    safe = re.split(r"""["'=]|\w+://""", line[:200])[0]
    return ":".join(safe.split(":")[:2]).rstrip(" .:")
