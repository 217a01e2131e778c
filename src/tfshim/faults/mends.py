"""Exact mends of a few lines. Each runs the call, and returns the result and what it did."""

import os
import re
from collections.abc import Callable

from tfshim import files
from tfshim.configuration import backend
from tfshim.output import diagnostics
from tfshim.output.result import Result
from tfshim.process.call import Call, Run

Mended = tuple[Result, str]
Mend = Callable[[Call, Run], Mended]
_WORKSPACE_COMMANDS = ("new", "list", "show", "select", "delete")
_FAILED = "The exit status is 1, not 0."


def failure_on(pattern: str) -> Mend:
    """For a run that prints this and exits 0."""

    def mend(call: Call, run: Run) -> Mended:
        result = run(call)
        said = f"{result.complaint} {diagnostics.flat(result.stdout)}"
        failed = not result.status and re.search(pattern, said)
        return (result._replace(status=1), _FAILED) if failed else (result, "")

    return mend


def failure_on_an_unknown_subcommand(call: Call, run: Run) -> Mended:
    result = run(call)
    failed = not result.status and call.invocation.command.split()[1] not in _WORKSPACE_COMMANDS
    return (result._replace(status=1), _FAILED) if failed else (result, "")


def no_changes_is_0(call: Call, run: Run) -> Mended:
    result = run(call)
    text = diagnostics.uncoloured(result.stdout)
    unchanged = re.search(r"(?m)^No changes\. ", text) and "Changes to Outputs" not in text
    if result.status == 2 and unchanged and not result.errors:
        return result._replace(status=0), "The exit status is 0, not 2."
    return result, ""


def no_input(call: Call, run: Run) -> Mended:
    """Terraform then says at once that the workspace does not exist."""
    quiet = call.stdin or call.invocation.enabled("-input", True)
    piped = any(value.startswith("/dev/") for value in call.invocation.values("-backend-config"))
    result = run(call if quiet or piped else call._replace(stdin=os.devnull))
    return result, "It got no input." * bool(result.search("Failed to select workspace"))


def record_as_before(call: Call, run: Run) -> Mended:
    """A failed migration stores the new settings' hash beside the old settings."""
    path, before = backend.record_path(call), backend.recorded(call)
    text = files.read_text(path) if before else ""
    result = run(call)
    stuck = result.status and before and backend.recorded(call) == before
    if not (stuck and _hash(files.read_text(path)) != _hash(text)):
        return result, ""
    files.publish(path, text.encode(), os.stat(path).st_mode & 0o777)
    return result, "Put the backend's record back, so that they ask for `init`."


def _hash(record: str) -> list[str]:
    return re.findall(r'"hash": *(\d+)', record)
