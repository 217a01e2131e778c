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
from tfshim.releases import managers, search
from tfshim.settings import Settings

MAX_SHEBANG = 127
LIST = "installed-v1"
ARCHIVE_PYTHON = "tfshim-python"  # shims/launcher.c, compiled, with nothing filled in
ARCHIVE_ROOT = 'sys.executable.rsplit("/", 2)[0]'  # an expression for the launcher's code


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
    elif managers.is_mise(path):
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
    if os.path.basename(sys.executable) == ARCHIVE_PYTHON:
        return _from_the_archive(path, settings)
    package = os.path.dirname(os.path.dirname(tfshim.__file__))
    # Without `site`, the launcher has to be told where the libraries are.
    libraries = [package, *(p for p in sys.path if p.endswith(("site-packages", "dist-packages")))]
    return _script(_shebang(), repr(list(dict.fromkeys(libraries))), repr(path), settings).encode()


def _script(shebang: str, libraries: str, program: str, settings: Settings) -> str:
    """`libraries` and `program` are Python expressions."""
    template = resources.files("tfshim_shims").joinpath("launcher.py.in").read_text("utf-8")
    home = repr("" if os.environ.get("TFSHIM_HOME") else settings.home)
    return string.Template(template).substitute(
        shebang=shebang, libraries=libraries, program=program, home=home
    )


def _from_the_archive(path: str, settings: Settings) -> bytes:
    """A shim in the archive's own bin directory names no path, and so can move with it."""
    root, program = os.path.dirname(os.path.dirname(sys.executable)), repr(path)
    if os.path.realpath(os.path.dirname(path)) == os.path.join(root, "bin"):
        root, program = "", f"{ARCHIVE_ROOT} + {'/bin/' + os.path.basename(path)!r}"
    with open(sys.executable, "rb") as file:
        return filled_in(file.read(), root, _script("", "[]", program, settings))


def filled_in(launcher: bytes, root: str, script: str) -> bytes:
    """A copy of the archive's launcher that runs `script` with the Python below `root`."""
    code = f"import sys; del sys.argv[0]\n{script}"  # what follows "-c" is the launcher's path
    for mark, size, text in ((b"\0tfshim root", 4096, root), (b"\0tfshim code", 16384, code)):
        if len(value := os.fsencode(text)) >= size:
            raise ShimError("the paths are too long for a shim. Install it in a shorter one.")
        before, after = launcher.split(mark.ljust(size, b"\0"))
        launcher = before + value.ljust(size, b"\0") + after
    return launcher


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
