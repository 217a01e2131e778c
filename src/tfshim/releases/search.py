"""Finding real binaries on PATH, past every shim of ours."""

import os
import sys
from collections.abc import Iterator

from tfshim.cache import Inputs

# Every kind of shim has this text: the script, the archive's launcher and the console program.
MARKER = b"from tfshim.launch import"
MAX_SHIM_BYTES = 1024 * 1024
MAX_SCRIPT_BYTES = 8 * 1024 * 1024  # the setup actions bundle their libraries


def is_shim(path: str) -> bool:
    try:
        if os.path.getsize(path) > MAX_SHIM_BYTES:
            return False
        with open(path, "rb") as file:
            return MARKER in file.read()
    except OSError:
        return False


def script(path: str) -> bytes:
    """The text of a script, and nothing for a compiled program."""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_SCRIPT_BYTES) if file.read(2) == b"#!" else b""
    except OSError:
        return b""


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def program_name(name: str) -> str:
    return name + ".exe" if sys.platform == "win32" else name


def on_path(name: str, inputs: Inputs) -> Iterator[str]:
    """Every program of this name, shims included, in the order of PATH."""
    for folder in (inputs.getenv("PATH") or os.defpath).split(os.pathsep):
        path = os.path.abspath(os.path.join(folder, program_name(name)))
        if inputs.exists(path) and is_program(path):
            yield path


def set_aside(path: str) -> str:
    """Where `install --replace` keeps the binary whose place it took."""
    return path.removesuffix(".exe") + program_name(".real")


def behind(path: str, inputs: Inputs) -> str:
    """The real program at `path`, or the one that a shim there replaced, or nothing."""
    if not is_shim(path):
        return path
    return set_aside(path) if inputs.exists(set_aside(path)) else ""


def replaced_by(program: str, inputs: Inputs) -> str:
    """The binary whose place this shim took. A bare name means the first on PATH."""
    path = program if os.path.isabs(program) else next(on_path(program, inputs), "")
    whole = program_name(path.removesuffix(".exe"))  # pip's launcher leaves that out of argv
    return set_aside(path) if path and inputs.exists(set_aside(path)) and is_shim(whole) else ""


def real_programs(program: str, inputs: Inputs) -> Iterator[str]:
    """What `program` would have run without the shim, then the rest of PATH."""
    if os.path.isabs(program) and inputs.exists(aside := set_aside(program)):
        yield aside
    yield from filter(None, (behind(path, inputs) for path in on_path(name_of(program), inputs)))


def name_of(program: str) -> str:
    return "tofu" if "tofu" in os.path.basename(program).lower() else "terraform"
