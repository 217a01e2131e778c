"""What is left for a person, and how Terraform's errors become that."""

import os
import re

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.output.result import Result
from tfshim.records import NamedTuple
from tfshim.upgrade.nodes import Spot

# By a phrase of the error.
_ADVICE = {
    "Invalid reference from destroy provisioner": (
        "Use an attribute of `self`, or write the value out. A new key in `triggers` would replace "
        "the object, and so run the provisioner."
    ),
    "number required": "If the value is a boolean, write `VALUE ? 1 : 0`.",
    "whole number": "A division gave a whole number in 0.11. Put it in `floor()`.",
    "No value for required variable": (
        "Pass the variables after `--`, as in `-- -var-file={workspace}.tfvars`."
    ),
    "Value for undeclared variable": "Declare it, or leave its -var out. 0.11 ignored it.",
    "Failed to read variables file": "Check the -var-file arguments for this workspace.",
    "Failed to query available provider": "Check its source and version in `required_providers`.",
    "Failed to install provider": "Check its source and version in `required_providers`.",
    "Incompatible provider version": "Allow a version that is built for this release and system.",
    "Incompatible API version": "Allow a newer version of the provider.",
}


class Work(NamedTuple):
    problem: str
    advice: str = ""
    file: str = ""  # the real path. Its lines are those of the ported text
    line: int = 0

    def at(self, spot: Spot | None) -> "Work":
        return self._replace(file=spot.path, line=spot.line) if spot else self

    @property
    def place(self) -> str:
        return (os.path.relpath(self.file) + f":{self.line}" * bool(self.line)) if self.file else ""

    def __str__(self) -> str:
        text = f"{self.problem.rstrip('.')}. {self.advice}".rstrip()
        return f"{self.place}: {text}" if self.file else text


class Stuck(ShimError):
    """A step cannot be taken before a person has done this."""

    def __init__(self, work: list[Work]) -> None:
        super().__init__(" ".join(map(str, work)))
        self.work = work


def headline(summary: str) -> str:
    return Result(1, errors=((summary, ""),)).headline


def from_errors(failed: Result, root: str, prefix: str) -> list[Work]:
    """Summaries and places only: the rest of an error can quote a value."""
    found = []
    for summary, detail in failed.errors or [
        (failed.complaint or f"exit status {failed.status}", "")
    ]:
        said = f"{summary} {detail}"
        problem = headline(summary.replace(prefix, ""))
        if "provider" in summary and (names := re.findall(r"provider ([\w.-]+/[\w./-]*\w)", said)):
            problem += f" ({notes.listed(names)})"
        advice = next((advice for phrase, advice in _ADVICE.items() if phrase in said), "")
        work = Work(problem, advice)
        if place := re.match(r"(?:with .+?, )?on (.+?) line (\d+)", detail):
            path = os.path.normpath(os.path.join(root, place[1].removeprefix(prefix)))
            work = work._replace(file=path, line=int(place[2]))
        found.append(work)
    # `init` puts a general sentence before the errors that have a place.
    placed = [item for item in found if item.file or "encountered problems" not in item.problem]
    return list(dict.fromkeys(placed or found))
