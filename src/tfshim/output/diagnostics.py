"""Terraform's own errors as text to match: no colour, no boxes, no wrapping."""

import re
from contextlib import suppress

from tfshim.libraries import json

MAX_BYTES = 1024 * 1024  # errors come last, after any log
# What a provisioner or an external program printed is quoted raw, and can imitate any error.
# It runs to the end of its box. With no box, nothing that follows it can be believed.
_QUOTED_OUTPUT = (
    r"(?:Error running command '|failed to execute \"|The data source received an unexpected)"
    r"(?s:.*?)(?=\n╵|\Z)"
)
# A provider of 0.12's state has "-" for its namespace. So has many a GitLab address.
LEGACY_PROVIDER = r"Invalid legacy provider address|registry\.(?:terraform|opentofu)\.\w+/-/\w"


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


def errors(stderr: bytes) -> list[tuple[str, str]]:
    """The errors at the top level. A line further down in a box is only a detail."""
    text = _own(uncoloured(stderr[-MAX_BYTES:]))
    parts = re.split(r"(?m)^(?:╷\n│ )?(Error|Warning): (.+)$", text)
    return [
        (summary.strip(), " ".join(_unboxed(detail).split()))
        for severity, summary, detail in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        if severity == "Error"
    ]


def sent(stdout: bytes) -> list[tuple[str, str]]:
    """The errors in an event stream."""
    found = []
    for line in re.findall(rb'(?m)^\{"@level":"error".*', stdout):
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            event = json.loads(line)["diagnostic"]
            about = f"with {event['address']}, on " if "address" in event else ""  # as in the text
            found.append((event["summary"], about + " ".join(_own(event["detail"]).split())))
    return found
