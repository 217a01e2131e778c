"""The files from before `--write`. With them a later run asks what the old release plans."""

import os
import shutil
from contextlib import suppress

import msgspec

from tfshim import files
from tfshim.binary import Binary
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.releases import pins
from tfshim.state import localfile

FOLDER, FORMAT = "tfshim-originals", 1
_RECORD = "upgrade.json"
_PARENT = "_parent"  # stands for `..`


class _Record(msgspec.Struct):
    format: int
    product: str  # of the release that the files are for; empty if that was not known
    version: str
    finished: bool = False  # the files still serve another backend's state in this directory


def folder(call: Call) -> str:
    name = f"before-{call.binary.product}-{call.binary.version}"
    return os.path.join(call.data_directory, FOLDER, name)


def _record(call: Call) -> _Record | None:
    """None if no files are kept, or if the pin shows that they were taken back since."""
    with suppress(ShimError, msgspec.DecodeError):
        text = files.read_text(os.path.join(folder(call), _RECORD))
        record = msgspec.json.decode(text, type=_Record)
        pin = pins.from_file(call.path(pins.FILES[call.binary.product]))
        if record.format == FORMAT and pin.value == call.binary.version:
            return record
    return None


def _save(call: Call, record: _Record) -> None:
    files.publish(os.path.join(folder(call), _RECORD), msgspec.json.encode(record))


def release(call: Call) -> Binary | None:
    """The release that the directory had, while its states have yet to leave it."""
    record = _record(call)
    return Binary("", record.product, record.version) if record and not record.finished else None


def keep(call: Call, found: dict[str, bytes], old: Binary | None) -> None:
    """Later runs add only the variable files that the first was not given."""
    top = files.private_directory(os.path.dirname(own := folder(call)))
    files.publish(os.path.join(top, ".gitignore"), b"*\n")
    if earlier := _record(call):
        found = {path: data for path, data in found.items() if not path.endswith(config.SUFFIXES)}
    else:
        shutil.rmtree(own, ignore_errors=True)
    for path, data in found.items():
        steps = os.path.relpath(path, call.directory).split(os.sep)
        place = os.path.join(own, "files", *(_PARENT if s == os.pardir else s for s in steps))
        if not os.path.exists(place):
            files.private_directory(os.path.dirname(place))
            files.publish(place, data)
    if not earlier:
        _save(call, _Record(FORMAT, old.product if old else "", old.version if old else ""))


def kept(call: Call) -> dict[str, bytes]:
    """By their real paths."""
    found, top = dict[str, bytes](), os.path.join(folder(call), "files")
    for parent, _, names in os.walk(top) if _record(call) else ():
        steps = os.path.relpath(parent, top).split(os.sep)
        real = os.path.normpath(call.path(*(os.pardir if s == _PARENT else s for s in steps)))
        found |= {os.path.join(real, n): localfile.read(os.path.join(parent, n)) for n in names}
    return found


def finish(call: Call) -> None:
    if record := _record(call):
        _save(call, msgspec.structs.replace(record, finished=True))
