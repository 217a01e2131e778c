"""Terraform's own errors as text to match: no colour, no boxes, no wrapping."""

import re
from contextlib import suppress
from typing import NamedTuple

from tfshim.invocation import address
from tfshim.terraform.streams import Result

MAX_BYTES = 1024 * 1024  # errors come last, after any log
# What a provisioner or an external program printed is quoted raw, and can imitate any error.
# It runs to the end of its box. With no box, nothing that follows it can be believed.
_QUOTED_OUTPUT = (
    r"(?:Error running command '|failed to execute \"|The data source received an unexpected)"
    r"(?s:.*?)(?=\n╵|\Z)"
)


class Diagnostic(NamedTuple):
    summary: str
    detail: str


def uncoloured(output: bytes) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", output.decode(errors="replace")).replace("\r\n", "\n")


def plain(output: bytes) -> str:
    """The lines of `output` without colour or box drawing."""
    return _unboxed(uncoloured(output))


def _unboxed(text: str) -> str:
    return re.sub(r"(?m)^[│╷╵] ?", "", text)


def _own(text: str) -> str:
    return re.sub(_QUOTED_OUTPUT, "\nError: A command that Terraform ran failed\n", text)


def flat(stderr: bytes) -> str:
    """Terraform's own words as one line, so that a phrase matches however it was wrapped."""
    return " ".join(_unboxed(_own(uncoloured(stderr[-MAX_BYTES:]))).split())


def errors(stderr: bytes) -> list[Diagnostic]:
    """The errors at the top level. A line further down in a box is only a detail."""
    text = _own(uncoloured(stderr[-MAX_BYTES:]))
    parts = re.split(r"(?m)^(?:╷\n│ )?(Error|Warning): (.+)$", text)
    return [
        Diagnostic(summary.strip(), " ".join(_unboxed(detail).split()))
        for severity, summary, detail in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        if severity == "Error"
    ]


def sent(result: Result) -> list[Diagnostic]:
    """The errors in the event stream. Without -json, a line that looks like one is a value."""
    if not (result.json and b'"error"' in result.stdout):
        return []
    import json

    found = []
    for line in re.findall(rb'(?m)^\{"@level":"error".*', result.stdout):
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            event = json.loads(line)["diagnostic"]
            found.append(Diagnostic(event["summary"], " ".join(_own(event["detail"]).split())))
    return found


def reported(result: Result) -> list[Diagnostic]:
    """The errors that a command reported, whatever its exit status."""
    return (errors(result.stderr) if b"Error" in result.stderr else []) + sent(result)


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
