"""What is wrong with a local state file, and which copy of it is sound."""

import os
from contextlib import suppress

from tfshim import cache, shells
from tfshim.configuration import backend, encodings
from tfshim.errors import ShimError
from tfshim.libraries import json
from tfshim.process.call import Call
from tfshim.state import compare, document, history, localfile

EMPTY = "has 0 bytes"
_RECODED = "was saved as UTF-16 or with a byte order mark"
_FOREIGN = "is whole JSON, but not valid state"


def of(path: str) -> str:
    """Words to follow the file's name, or none if it is sound or absent."""
    if not os.path.isfile(path) or localfile.is_being_written(path):
        return ""
    if not (data := localfile.read(path)) or data.isspace():
        return "holds only white space" if data else EMPTY
    with suppress(ShimError):
        document.decode(data)
        return ""
    with suppress(ValueError, RecursionError):
        json.loads(data)  # which reads every encoding of JSON
        return _FOREIGN if json.detect_encoding(data) == "utf-8" else _RECODED
    if b"\0" in data:
        return "holds NUL bytes, as after a crash"
    if b"\n<<<<<<< " in data:
        return "holds the marks of a merge conflict"
    return "is not valid state" + ("" if data.rstrip().endswith(b"\n}") else "; it is cut off")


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


def way_back(call: Call, path: str) -> str:
    if (fault := of(path)) == _RECODED:
        return f"Nothing in it is lost. {encodings.how_to_save(path)}"
    if fault == _FOREIGN:
        return "A later release or a hand edit may have written it. Keep it, and find out which."
    if not (copy := sound_copy(call, os.path.realpath(path))):
        return "No sound backup of it is at hand. Restore it from version control or a colleague."
    # What is left of the file may be the only trace of the last change.
    keeping = [("mv", path, path + ".damaged")] if fault not in ("", EMPTY) else []
    commands = " and ".join(f"`{shells.pasteable(*c)}`" for c in (*keeping, ("cp", copy, path)))
    return (
        f"{copy} is sound (serial {backend.header(copy).serial}), though it may lack the last "
        f"change. To go back to it, run {commands}, and plan."
    )
