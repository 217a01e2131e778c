"""What is wrong with a local state file, and which copy of it is sound."""

import os

from tfshim import cache, shells
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.libraries import json
from tfshim.process.call import Call
from tfshim.state import compare, document, history, localfile

EMPTY = "has 0 bytes"


def of(path: str) -> str:
    """Words to follow the file's name, or none if it is sound or absent."""
    if not os.path.isfile(path) or localfile.is_being_written(path):
        return ""
    if not (data := localfile.read(path)):
        return EMPTY
    try:
        document.decode(data)
    except ShimError:
        if data.strip(b"\0") and json.detect_encoding(data) != "utf-8" and data[0]:
            return "was saved as UTF-16 or with a byte order mark"
        if b"\0" in data:
            return "holds NUL bytes, as after a crash"
        if b"\n<<<<<<< " in data:
            return "holds the marks of a merge conflict"
        return "is not valid state" + ("" if data.rstrip().endswith(b"\n}") else "; it is cut off")
    return ""


def sound_copy(call: Call, path: str) -> str:
    """The newest backup that parses, Terraform's or the shim's, if it has any object."""
    folder, name = os.path.split(path)
    beside = (n for n in cache.listing(folder, (".backup",)) if n.startswith(name + "."))
    kept = (
        w.backup for r in history.records(call.settings) for w in r.writes if w.location == path
    )
    copies = [os.path.join(folder, each) for each in beside]
    copies += [history.path(call.settings, each) for each in kept if each]
    for copy in sorted(filter(os.path.isfile, copies), key=os.path.getmtime, reverse=True):
        if not of(copy):
            return copy if compare.objects(document.decode(localfile.read(copy))) else ""
    return ""


def way_back(path: str, copy: str) -> str:
    if not copy:
        return "No sound backup of it is at hand. Restore it from version control or a colleague."
    serial = backend.header(copy).serial
    return (
        f"{copy} is sound (serial {serial}), though it may lack the last change. To go back to "
        f"it, run `{shells.pasteable('cp', copy, path)}`, and plan."
    )
