"""The files from before `--write`. With them a later run asks what the old release plans."""

import os
import shutil
import tempfile
from contextlib import suppress

import msgspec

from tfshim import files
from tfshim.binary import Binary, version_numbers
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
    return _folder(call, call.binary.product, call.binary.version)


def _folder(call: Call, product: str, version: str) -> str:
    return os.path.join(call.data_directory, FOLDER, f"before-{product}-{version}")


def _pinned(call: Call) -> dict[str, _Record]:
    """By their folders. Another pin than a port's own shows that its files were taken back."""
    found = {}
    for product, name in pins.FILES.items():
        with suppress(ShimError, msgspec.DecodeError):
            place = _folder(call, product, pins.from_file(call.path(name)).value)
            text = files.read_text(os.path.join(place, _RECORD))
            found[place] = msgspec.json.decode(text, type=_Record)
    return {place: record for place, record in found.items() if record.format == FORMAT}


def _record(call: Call) -> _Record | None:
    return _pinned(call).get(folder(call))


def _earlier(call: Call, old: Binary | None) -> str:
    """The folder of this upgrade, or of one from the same release that had another target."""
    if folder(call) in (found := _pinned(call)):
        return folder(call)
    series = old and version_numbers(old.version)[:2]
    begun = (place for place, record in found.items() if not record.finished)
    return next((p for p in begun if version_numbers(found[p].version)[:2] == series), "")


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
    if (earlier := _earlier(call, old)) != own and os.path.exists(own):
        # If only the pin was taken back, these are still the one copy of the old files.
        shutil.move(own, tempfile.mkdtemp(prefix="earlier-", dir=top))
    if earlier:
        found = {path: data for path, data in found.items() if not path.endswith(config.SUFFIXES)}
    if earlier not in ("", own):
        shutil.copytree(earlier, own)
    for path, data in found.items():
        steps = os.path.relpath(path, call.directory).split(os.sep)
        place = os.path.join(own, "files", *(_PARENT if s == os.pardir else s for s in steps))
        if not os.path.exists(place):
            files.private_directory(os.path.dirname(place))
            files.publish(place, data)
    if not earlier:
        _save(call, _Record(FORMAT, old.product if old else "", old.version if old else ""))


def kept(call: Call, old: Binary) -> dict[str, bytes]:
    """By their real paths."""
    found, top = dict[str, bytes](), os.path.join(earlier := _earlier(call, old), "files")
    for parent, _, names in os.walk(top) if earlier else ():
        steps = os.path.relpath(parent, top).split(os.sep)
        real = os.path.normpath(call.path(*(os.pardir if s == _PARENT else s for s in steps)))
        found |= {os.path.join(real, n): localfile.read(os.path.join(parent, n)) for n in names}
    return found


def finish(call: Call) -> None:
    if record := _record(call):
        _save(call, msgspec.structs.replace(record, finished=True))
