"""What the tab key offers. As for Terraform, the shell starts the program with COMP_LINE set."""

import re
from collections.abc import Iterable

from tfshim import catalogue, cli, shells


def candidates(line: str) -> list[str]:
    """`line` ends at the cursor. With no candidate, the shell offers the names of files."""
    *before, begun = re.split(r"\s+", line.lstrip())
    command = "".join(before[1:2])
    offered: Iterable[str] = ()
    if not command:
        offered = cli.COMMANDS
    elif command not in cli.COMMANDS or command == "run" or "--" in before:
        pass  # the rest is Terraform's
    elif begun.startswith("-"):
        offered = cli.command_named(command)("tfshim").get_completions(["--"])
    elif command == "fixes":
        offered = catalogue.ids()
    elif command == "env":
        offered = shells.WITH_PROFILE
    return sorted(word for word in offered if word.startswith(begun))
