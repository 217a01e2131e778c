"""Writing text for the user's shell."""

import os
import re
import shlex
import sys

WITH_PROFILE = ("bash", "zsh", "fish", "pwsh")


def in_use() -> str:
    login = os.path.basename(os.environ.get("SHELL", "")).removesuffix(".exe")
    if sys.platform == "win32" and not login:
        return "cmd" if "PROMPT" in os.environ else "pwsh"
    if sys.platform != "win32" and "PSModulePath" in os.environ:
        return "pwsh"
    return login if login in WITH_PROFILE else "bash"


def for_profile() -> str:
    return "pwsh" if in_use() == "cmd" else in_use()


def quote(word: str, shell: str) -> str:
    if re.fullmatch(r"-*[A-Za-z][\w-]*", word):
        return word
    if shell == "pwsh":
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    if shell == "fish":
        return "'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'"
    if shell == "cmd":
        escaped = re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + found[2] * 2, word)
        return f'"{escaped}"'
    return shlex.quote(word)


def pasteable(*words: str) -> str:
    shell = in_use()
    return " ".join(quote(word, shell) for word in words)


def with_variable(name: str, value: str, command: str) -> str:
    """Only a POSIX shell or fish can set it for that command alone."""
    if (shell := in_use()) == "pwsh":
        return f"Set-Item Env:{name} {quote(value, shell)}; {command}"
    if shell == "cmd":
        return f"set {quote(f'{name}={value}', shell)} && {command}"
    return f"env {name}={quote(value, shell)} {command}"


def path_line(shell: str, directory: str) -> str:
    if shell == "pwsh":
        return f"$env:PATH = {quote(directory + os.pathsep, shell)} + $env:PATH"
    if shell == "fish":
        return f"set -gx PATH {quote(directory, shell)} $PATH"
    return f'export PATH={quote(directory, shell)}:"$PATH"'
