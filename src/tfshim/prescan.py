"""What can be told from the arguments without parsing them. The launcher imports this."""

import os

ANY_COMMAND = "*"
DAMAGED = "damaged"
NAMES_A_DIRECTORY = "names a directory"
# The traces of a command that named a directory. The first is beside its copies while they exist,
# and the second stays in the data directory.
COPIES_LOCK, DIRECTORY_RECORD = ".tfshim-copies.lock", "tfshim-directory.json"
LOCK_FILE = ".terraform.lock.hcl"
GROUPS = ("state", "workspace", "env", "providers", "metadata", "stacks")
STATE_EDITS = ("state mv", "state rm", "state push", "state replace-provider")
WRITING = ("apply", "destroy", "refresh", "import", "taint", "untaint", *STATE_EDITS)
APPLYING = ("apply", "destroy")
RENAMING = ("state mv", "state rm", "refresh")  # these too can take an object from `protect`
BACKED_UP = (*WRITING, "init", "workspace delete", "env delete")
# For each command and fix, the flags or signs that wake it. With none, it is always awake.
Triggers = dict[str, dict[str, tuple[str, ...]]]
_SUSPECT = frozenset("[]{}'\"\\`")


def locate_command(args: list[str]) -> tuple[int, int]:
    """Where the words of the subcommand start and end."""
    start = next((i for i, arg in enumerate(args) if arg and arg[0] != "-"), len(args))
    words = args[start : start + 2]
    nested = len(words) == 2 and words[0] in GROUPS and _is_subcommand(*words)
    return start, start + (2 if nested else len(words[:1]))


def _is_subcommand(group: str, word: str) -> bool:
    # Old releases take a directory after `providers`.
    return word in ("lock", "mirror", "schema") if group == "providers" else word[:1].isalpha()


def command(args: list[str]) -> str:
    start, end = locate_command(args)
    return " ".join(args[start:end])


def chdir(args: list[str]) -> str:
    options = args[: locate_command(args)[0]]
    return next((arg[7:] for arg in reversed(options) if arg.startswith("-chdir=")), "")


def variables(command: str) -> tuple[str, str]:
    """The variables that add arguments to `command`, in the order that they end up in."""
    return "TF_CLI_ARGS_" + command.replace("-", "_").replace(" ", "_"), "TF_CLI_ARGS"


def cues(args: list[str]) -> set[str]:
    """All about a command line that can wake a fix."""
    return _flags(args) | _signs(args)


def woken(triggers: Triggers, command: str, seen: set[str]) -> list[str]:
    """The ids of the fixes that have to look at a command with these cues."""
    candidates = triggers.get(ANY_COMMAND, {}) | triggers.get(command, {})
    if " " in command:
        candidates |= triggers.get(f"{command.partition(' ')[0]} {ANY_COMMAND}", {})
    return [fix for fix, flags in candidates.items() if not flags or not seen.isdisjoint(flags)]


def _flags(args: list[str]) -> set[str]:
    """The flags that may be among `args`, and DAMAGED if a shell may have been at them."""
    found = {"-" + arg.lstrip("-").partition("=")[0] for arg in args if arg.startswith("-")}
    if any(map(_looks_damaged, args)):
        found.add(DAMAGED)
    return found


def _signs(args: list[str]) -> set[str]:
    """What a look at the working directory adds."""
    folder, data = chdir(args), os.environ.get("TF_DATA_DIR") or ".terraform"
    traces = {COPIES_LOCK: "", DIRECTORY_RECORD: data}
    found = {name for name, at in traces.items() if os.path.lexists(os.path.join(folder, at, name))}
    words = (arg for arg in args[locate_command(args)[1] :] if arg and arg[0] != "-")
    if any(os.path.isdir(os.path.join(folder, word)) for word in words):
        found.add(NAMES_A_DIRECTORY)
    return found


def _looks_damaged(arg: str) -> bool:
    return (
        not (arg and arg.isascii() and arg.isprintable() and _SUSPECT.isdisjoint(arg))
        or arg.startswith(".")
        or arg.endswith("=")
    )
