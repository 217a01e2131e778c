"""Which backend `init` recorded for a directory."""

import os
import sys

from tfshim import binary, cache, files, scratch
from tfshim.capabilities import (
    REFRESH_KNOWS_WORKSPACES,
    STATE_FLAG_BEATS_THE_BACKEND,
    TAINT_KNOWS_WORKSPACES,
)
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.libraries import json, re, shutil, typing
from tfshim.process.call import Call
from tfshim.records import NamedTuple

HEAD_BYTES = 300
MAX_RECORD_BYTES = 1024 * 1024
STATE, WORKSPACES = "terraform.tfstate", "terraform.tfstate.d"
_KNOWS_WORKSPACES = dict.fromkeys(("taint", "untaint"), TAINT_KNOWS_WORKSPACES)
_KNOWS_WORKSPACES["refresh"] = REFRESH_KNOWS_WORKSPACES


class Backend(NamedTuple):
    type: str
    config: "dict[str, typing.Any]"  # holds credentials: never show or store it


def record_path(call: Call) -> str:
    return os.path.join(call.data_directory, STATE)


def recorded(call: Call) -> Backend | None:
    path = record_path(call)
    if not os.path.isfile(path):
        return None
    try:
        document = json.loads(files.read_text(path).strip() or "{}")
        record = document.get("backend") or document.get("state_store") or document.get("remote")
        return Backend(record["type"], dict(record.get("config") or {})) if record else None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ShimError(f"{path} is damaged. Run `terraform init -reconfigure`.") from None


def runs_remotely(call: Call) -> bool:
    """Whether the backend may run plans on its own machines."""
    found = recorded(call)
    return bool(found and found.type in ("remote", "cloud"))


def is_record(path: str) -> bool:
    """0.11 may also name its backend in a real state, but that one has resources."""
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_RECORD_BYTES:
        return False
    with open(path, "rb") as file:
        text = file.read()
    return bool(re.search(rb'"(backend|state_store)": *\{', text)) and not re.search(
        rb'"(primary|instances)"', text
    )


def local_workspaces(folder: str) -> list[str]:
    return [
        name for name in cache.listing(folder, ("",)) if os.path.isdir(os.path.join(folder, name))
    ]


class LocalFiles(NamedTuple):
    read: str
    written: str


def local_files(call: Call, settings: "dict[str, typing.Any]") -> LocalFiles:
    """The files that a local backend with these settings gives this command."""
    invocation, configured = call.invocation, settings.get("path")
    named, out = invocation.value("-state"), invocation.value("-state-out")
    if call.binary.has(STATE_FLAG_BEATS_THE_BACKEND):
        # These forget the workspace and the configured path: their -state has a default.
        fixed = _KNOWS_WORKSPACES.get(invocation.command)
        named = named or (STATE if fixed and not call.binary.has(fixed) else "")
    elif not names_a_file(call):  # in 0.11 the configuration and the workspace beat the flags
        named = "" if configured or call.workspace != "default" else named
        out = configured or out
    if call.workspace == "default":
        read = named or configured or STATE
    else:
        read = named or os.path.join(
            settings.get("workspace_dir") or WORKSPACES, call.workspace, STATE
        )
    return LocalFiles(call.path(read), call.path(out or read))


class Header(NamedTuple):
    """The head of a local state file."""

    path: str
    writer: str = ""
    lineage: str = ""
    serial: str = ""


def header_of(head: bytes, path: str) -> Header:
    names = ("terraform_version", "lineage", "serial")
    found = (
        re.search(rf'"{name}": *"?([\w.+-]*)', head.decode(errors="replace")) for name in names
    )
    return Header(path, *(match[1] if match else "" for match in found))


def header(path: str) -> Header:
    if not os.path.isfile(path):
        return Header(path)
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
        file.seek(max(0, os.path.getsize(path) - HEAD_BYTES))  # `jq -S` sorts them to the end
        return header_of(head + file.read(), path)


def local_header(call: Call) -> Header | None:
    """Quick enough for every apply: it reads no configuration and decodes no state."""
    kind, settings = recorded(call) or Backend("local", {})
    if kind != "local" and not names_a_file(call):
        return None
    return header(local_files(call, settings).read)


def stamp_at_risk(call: Call) -> Header | None:
    """The header of a local state that its writer could not read again after this release."""
    found = local_header(call)
    if not (found and found.writer and binary.locks_out(found.writer, call.binary.version)):
        return None
    return found if names_a_file(call) or in_use(call).type == "local" else None


def names_a_file(call: Call) -> bool:
    """For these commands -state names a file even when the backend is remote."""
    commands = ("state mv", "state rm", "state replace-provider")
    return call.invocation.command in commands and bool(call.invocation.value("-state"))


def repoint(record: str, target: str, backend: Backend) -> None:
    """Copy a record with another backend in it. It keeps its hash, so no `init` is called for."""
    document = json.loads(files.read_text(record) or "{}") if os.path.isfile(record) else {}
    document = (
        {"version": 3} | document | {"backend": (document.get("backend") or {}) | backend._asdict()}
    )
    files.publish(target, json.dumps(document).encode(), durable=False)


def switched(call: Call, backend: Backend) -> Call:
    """The call with a private data directory: the user's modules and providers, and `backend`."""
    os.mkdir(private := scratch.path("data"))
    for entry in os.scandir(call.data_directory):
        target = os.path.join(private, entry.name)
        if entry.name == STATE:
            repoint(entry.path, target, backend)
        elif sys.platform != "win32":
            os.symlink(entry.path, target)
        else:  # a link takes a privilege there
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry.path, target)
    return call.with_variable("TF_DATA_DIR", private)


def in_use(call: Call) -> Backend:
    if backend := recorded(call):
        return backend
    if config.setting(call, "backend", "cloud", "state_store"):
        return Backend("uninitialised", {})  # Terraform will say what to do
    return Backend("local", {})
