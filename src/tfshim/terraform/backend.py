"""Which backend `init` recorded for a directory."""

import os
from typing import Any, NamedTuple

from tfshim import files
from tfshim.errors import ShimError
from tfshim.terraform import config
from tfshim.terraform.call import Call


class Backend(NamedTuple):
    type: str
    config: dict[str, Any]  # holds credentials: never show or store it


def record_path(call: Call) -> str:
    return os.path.join(call.data_directory, "terraform.tfstate")


def recorded(call: Call) -> Backend | None:
    import json

    path = record_path(call)
    if not os.path.isfile(path):
        return None
    try:
        document = json.loads(files.read_text(path).strip() or "{}")
        record = document.get("backend") or document.get("state_store") or document.get("remote")
        return Backend(record["type"], dict(record.get("config") or {})) if record else None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ShimError(f"{path} is damaged. Run `terraform init -reconfigure`.") from None


def in_use(call: Call) -> Backend:
    if backend := recorded(call):
        return backend
    if config.root(call).setting("backend", "cloud", "state_store"):
        return Backend("uninitialised", {})  # Terraform will say what to do
    return Backend("local", {})
