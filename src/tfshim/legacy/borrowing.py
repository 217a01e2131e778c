"""Run a command on another directory's configuration, as releases up to 0.14 did with `plan DIR`.

They read the configuration there, and the state, the variables and all else where they ran. Copies
in the working directory give the same, where the conditions that are checked here hold.
"""

import os
import re
from contextlib import suppress

from tfshim import files, prescan
from tfshim.ask import ask
from tfshim.configuration import backend, config
from tfshim.errors import ShimError
from tfshim.legacy import copies, listings, relocation
from tfshim.libraries import json, zipfile, zlib
from tfshim.process.call import Borrowed, Call

RECORD_FORMAT = 1
_REMOTE_RUNS = ("plan", *prescan.APPLYING)
_EVALUATING = (*_REMOTE_RUNS, "refresh", "import", "console")
# It stands among the copies, and so in a saved plan. It tells both people and tfshim their origin.
_LABEL, _LABEL_TEXT = "origin.tf", "# For one command, tfshim has copied here the files of: "


class Inexact(ShimError):
    """The text names the condition that does not hold, and what would make it hold."""


def of(call: Call, given: str) -> Borrowed:
    """The copies for a command that names this directory."""
    directory = _as_terraform_spelt_it(call, given)
    if own := own_files(call):
        raise Inexact(
            f"the working directory has configuration of its own ({own[0]}), which would be mixed "
            "in. Run this from a directory that has none"
        )
    if not os.access(call.directory, os.W_OK):
        raise Inexact("the working directory is not writable. Run this from one that is")
    texts = _texts(call, call.path(directory))
    if call.invocation.command in _EVALUATING:
        _check_what_is_evaluated(call._replace(borrowed=Borrowed(directory)), directory, texts)
    edited = [(name, _edited(call, directory, name, text)) for name, text in texts.items()]
    label = (_LABEL, f"{_LABEL_TEXT}{json.dumps(directory)}\n".encode())
    return Borrowed(directory, copies.named([label, *edited]) if edited else ())


def resumed(call: Call, whole: bool = False) -> Call:
    """A later command with no operand. Only a backend needs the copies, unless `whole`."""
    known = _of_the_plan(call.saved_plan) if call.saved_plan else Borrowed(recorded(call))
    if not known.directory or ((occupied := own_files(call)) and not call.saved_plan):
        return call
    if (whole or backend.recorded(call)) and not occupied and os.access(call.directory, os.W_OK):
        with suppress(Inexact):  # if the command does need them, Terraform says so
            return call._replace(borrowed=known if known.copies else of(call, known.directory))
    return call._replace(borrowed=Borrowed(known.directory))


def own_files(call: Call) -> list[str]:
    return [name for name in _file_names(call, call.directory) if not copies.is_copy(name)]


def record(call: Call, made_the_lock_file: bool = False) -> None:
    """Note which directory the modules and the backend in the data directory are for."""
    if call.borrowed:
        os.makedirs(call.data_directory, exist_ok=True)
        noted = {"format": RECORD_FORMAT, "directory": call.borrowed.directory}
        noted["lock_file"] = _lock_file(call) if made_the_lock_file else ""
        files.publish(_record_path(call), json.dumps(noted).encode(), 0o644, durable=False)


def recorded(call: Call) -> str:
    directory = _noted(call, "directory")
    return directory if directory and os.path.isdir(call.path(directory)) else ""


def owns_the_lock_file(call: Call) -> bool:
    """Whether there is none, or only the one that an `init DIR` made."""
    return _lock_file(call) in ("", _noted(call, "lock_file"))


def _lock_file(call: Call) -> str:
    """Its checksum."""
    with suppress(ShimError):
        return f"{zlib.crc32(files.read_text(call.path(prescan.LOCK_FILE)).encode()):08x}"
    return ""


def _noted(call: Call, key: str) -> str:
    try:
        noted = json.loads(files.read_text(_record_path(call)))
        return str(noted[key]) if noted["format"] == RECORD_FORMAT else ""
    except (ShimError, ValueError, KeyError, TypeError, RecursionError):
        return ""


def _record_path(call: Call) -> str:
    return os.path.join(call.data_directory, prescan.DIRECTORY_RECORD)


def _of_the_plan(path: str) -> Borrowed:
    """A saved plan carries the copies that it was made from."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = (name.rpartition("/") for name in sorted(archive.namelist()))
            names = [n for at, _, n in members if at == "tfconfig/m-" and copies.is_copy(n)]
            found = tuple((name, archive.read(f"tfconfig/m-/{name}")) for name in names)
        return Borrowed(json.loads(found[0][1].decode().removeprefix(_LABEL_TEXT)), found)
    except (zipfile.BadZipFile, OSError, IndexError, ValueError):
        return Borrowed("")


def _as_terraform_spelt_it(call: Call, given: str) -> str:
    """This was `path.module`: the shortest relative path from $PWD, with no link resolved."""
    for start in (os.environ.get("PWD", ""), call.directory):
        if os.path.isabs(start) and os.path.realpath(start) == call.directory:
            try:
                spelt = os.path.relpath(os.path.join(start, given), start)
            except ValueError:
                raise Inexact("it is on another drive. Run this from that one") from None
            if os.path.realpath(call.path(spelt)) == os.path.realpath(call.path(given)):
                return spelt.replace(os.sep, "/")
    raise Inexact("its path goes through a link and back up. Give the path without the link")


def _file_names(call: Call, folder: str) -> list[str]:
    paths = config.paths(folder, call.binary.product)
    return [os.path.basename(path) for path in paths if not os.path.isdir(path)]


def _texts(call: Call, folder: str) -> dict[str, str]:
    if not os.access(folder, os.R_OK):
        raise Inexact(f"{folder} cannot be listed. Check its permissions")
    try:
        return {n: files.read_text(os.path.join(folder, n)) for n in _file_names(call, folder)}
    except ShimError as error:
        raise Inexact(str(error).rstrip(".")) from None


def _edited(call: Call, directory: str, name: str, text: str) -> bytes:
    try:
        return relocation.relocated(name, text, directory).encode()
    except relocation.Unclear as reason:
        if isinstance(reason, relocation.Unparsed) and is_rejected(call, name, text):
            return text.encode()
        raise Inexact(f"{directory}/{name} {reason}. Write that in a plainer way") from None


def is_rejected(call: Call, name: str, text: str) -> bool:
    """Whether Terraform cannot parse a file either. It then says so better than the shim."""
    return not name.endswith(".json") and bool(ask(call, "fmt", "-", stdin=text.encode()).errors)


def _check_what_is_evaluated(call: Call, directory: str, texts: dict[str, str]) -> None:
    if backend.runs_remotely(call) and call.invocation.command in _REMOTE_RUNS:
        raise Inexact("a remote run would upload the working directory in its place")
    modules = [(directory, texts)]
    modules += ((folder, _texts(call, call.path(folder))) for folder in children(call))
    for folder, own in modules:
        is_a_child = folder != directory
        places = {"module": folder, "root": directory, "cwd": call.directory}
        telling = re.compile(r"fileset|source_dir" + r"|\broot\b" * is_a_child)
        for name, text in ((name, text) for name, text in own.items() if telling.search(text)):
            for tree in relocation.trees(name, text):
                if is_a_child and any(path[0] == "root" for path in relocation.paths(tree)):
                    raise Inexact(
                        f"{folder}/{name} uses path.root, which would name the working directory. "
                        "Hand the path to that module as a variable"
                    )
                if listings.would_see_copies(tree, places, call.directory):
                    raise Inexact(
                        f"{folder}/{name} lists the working directory, and would find the copies "
                        "there. Make it list a directory of its own"
                    )


def children(call: Call) -> list[str]:
    """The directories of all the modules below the root, as far as they are here."""
    found = (
        module.directory for names, module in config.tree(call, relocation.MODULE_BLOCK) if names
    )
    folders = filter(os.path.isdir, dict.fromkeys(found))
    return [os.path.relpath(folder, call.directory).replace(os.sep, "/") for folder in folders]
