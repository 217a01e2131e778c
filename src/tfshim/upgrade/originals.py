"""The files from before `--write`. With them a later run asks what the old release plans."""

import json
import os
import shutil
from contextlib import suppress

from tfshim import files
from tfshim.binary import Binary
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.releases import pins

FOLDER, FORMAT = "tfshim-originals", 1
_RECORD = "upgrade.json"  # there while the upgrade is under way
_PARENT = "_parent"  # stands for `..`


def folder(call: Call) -> str:
    """Each release that the call could be for has its own."""
    return os.path.join(
        call.data_directory, FOLDER, f"before-{call.binary.product}-{call.binary.version}"
    )


def under_way(call: Call) -> Binary | None:
    """The release that the kept files are for; its version is empty if that was not known.

    None if there are none, or if the pin shows that the files were taken back since.
    """
    with suppress(ShimError, ValueError, KeyError, TypeError):
        record = json.loads(files.read_text(os.path.join(folder(call), _RECORD)))
        pin = pins.from_file(call.path(pins.FILES[call.binary.product]))
        if record["format"] == FORMAT and pin.value == call.binary.version:
            return Binary("", str(record["product"]), str(record["version"]))
    return None


def keep(call: Call, found: dict[str, bytes], old: Binary | None) -> None:
    """Later runs add only the variable files that the first was not given."""
    top = files.private_directory(os.path.dirname(own := folder(call)))
    if under_way(call):
        found = {path: data for path, data in found.items() if not path.endswith(config.SUFFIXES)}
    else:
        shutil.rmtree(own, ignore_errors=True)
        record = {
            "format": FORMAT,
            "product": old.product if old else "",
            "version": old.version if old else "",
        }
        files.publish(
            os.path.join(files.private_directory(own), _RECORD), json.dumps(record).encode()
        )
        files.publish(os.path.join(top, ".gitignore"), b"*\n")
    for path, data in found.items():
        steps = os.path.relpath(path, call.directory).split(os.sep)
        place = os.path.join(
            own, "files", *(_PARENT if step == os.pardir else step for step in steps)
        )
        if not os.path.exists(place):
            files.private_directory(os.path.dirname(place))
            files.publish(place, data)


def kept(call: Call) -> dict[str, bytes]:
    """By their real paths."""
    found, top = {}, os.path.join(folder(call), "files")
    for parent, _, names in os.walk(top):
        steps = (
            os.pardir if step == _PARENT else step
            for step in os.path.relpath(parent, top).split(os.sep)
        )
        real = os.path.normpath(call.path(*steps))
        for name in names:
            with open(os.path.join(parent, name), "rb") as file:
                found[os.path.join(real, name)] = file.read()
    return found


def finish(call: Call) -> None:
    files.discard(os.path.join(folder(call), _RECORD))
