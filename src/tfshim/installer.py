"""Putting the shims in place, and taking them away."""

import os
import string
import sys
import sysconfig
from contextlib import suppress
from importlib import resources

import tfshim
from tfshim import files
from tfshim.errors import ShimError
from tfshim.libraries import filecmp, shutil
from tfshim.releases import search
from tfshim.settings import Settings

MAX_SHEBANG = 127
LIST = "installed-v1"


def default_directory(settings: Settings) -> str:
    return settings.data_directory("bin")


def shims_in(directory: str) -> list[str]:
    return [os.path.join(directory, search.program_name(name)) for name in ("terraform", "tofu")]


def install(paths: list[str], settings: Settings) -> None:
    for path in paths:
        if os.path.lexists(path) and not search.is_shim(path):
            raise ShimError(
                f"{path} is not tfshim's, so nothing was installed. Choose another --dir, or "
                "take its place reversibly with --replace."
            )
    for path in paths:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _place(path, settings)


def replace(path: str, settings: Settings) -> None:
    """Take a real binary's place. It has a second name before it loses the first."""
    aside = search.set_aside(path)
    if search.is_shim(path):
        if not os.path.lexists(aside):
            raise ShimError(f"{path} is a shim already, and has no real binary behind it.")
    elif not search.is_program(path):
        raise ShimError(f"{path} is no program. Give the path of the real binary.")
    elif os.path.basename(os.path.realpath(path)).startswith("mise"):
        raise ShimError(f"{path} works only under that name. Use `tfshim install` instead.")
    elif not (os.path.lexists(aside) and os.path.samestat(os.lstat(path), os.lstat(aside))):
        _link_aside(path, aside)
    _place(path, settings)


def _link_aside(path: str, aside: str) -> None:
    if os.path.lexists(aside):
        if filecmp.cmp(path, aside, shallow=False):
            return
        raise ShimError(f"{aside} is in the way. If {path} was upgraded since, remove it.")
    try:
        os.link(path, aside, follow_symlinks=False)
    except (OSError, NotImplementedError):  # not every file system has hard links
        shutil.copy2(path, aside + ".part", follow_symlinks=False)
        os.replace(aside + ".part", aside)


def uninstall(path: str) -> str:
    """Remove one shim, and say what was done."""
    aside = search.set_aside(path)
    if not search.is_shim(path):
        return f"{path} is not tfshim's; left alone" if os.path.lexists(path) else ""
    if os.path.lexists(aside):
        os.replace(aside, path)
        return f"put the real binary back at {path}"
    os.unlink(path)
    return f"removed {path}"


def remembered(settings: Settings) -> list[str]:
    """The shims that this user has installed, wherever they are."""
    try:
        with open(settings.data_directory(LIST), "rb") as file:
            return list(filter(search.is_shim, map(os.fsdecode, file.read().split(b"\0"))))
    except OSError:
        return []


def _place(path: str, settings: Settings) -> None:
    files.publish(path, _launcher(path, settings), mode=0o755)
    with suppress(OSError):  # without the list, `uninstall` needs --dir or --replace
        paths = dict.fromkeys([*remembered(settings), path])
        os.makedirs(settings.data_directory(), exist_ok=True)
        files.publish(settings.data_directory(LIST), b"\0".join(map(os.fsencode, paths)))


def _launcher(path: str, settings: Settings) -> bytes:
    if sys.platform == "win32":  # a .cmd or a PowerShell function would damage arguments again
        with open(_console_program(), "rb") as file:
            return file.read()
    package = os.path.dirname(os.path.dirname(tfshim.__file__))
    # Without `site`, the launcher has to be told where the libraries are.
    libraries = [package, *(p for p in sys.path if p.endswith(("site-packages", "dist-packages")))]
    template = resources.files("tfshim_shims").joinpath("launcher.py.in").read_text("utf-8")
    return (
        string.Template(template)
        .substitute(
            shebang=_shebang(),
            libraries=repr(list(dict.fromkeys(libraries))),
            program=repr(path),
            home=repr("" if os.environ.get("TFSHIM_HOME") else settings.home),
        )
        .encode()
    )


def _shebang() -> str:
    line = f"#!{sys.executable} -IS"
    if len(line.encode()) <= MAX_SHEBANG and not any(map(str.isspace, sys.executable)):
        return line
    # To sh the second line runs Python. To Python it is a string.
    quoted = "".join("\\" + c if c in '"$`\\' else c for c in sys.executable)
    return f"#!/bin/sh\n'''exec' \"{quoted}\" -IS \"$0\" \"$@\"\n' '''"


def _console_program() -> str:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [os.path.dirname(sys.argv[0]), *(sysconfig.get_path("scripts", s) for s in schemes)]
    for folder in folders:
        if search.is_shim(path := os.path.join(folder, "tfshim.exe")):
            return path
    raise ShimError("cannot find tfshim.exe to copy. Install tfshim with pip or pipx.")
