"""Both ends of a state migration, read in a private directory before `init` copies anything."""

import json
import os
from typing import NamedTuple

from tfshim import files, scratch
from tfshim.invocation.parse import Flag, Invocation
from tfshim.state import stores
from tfshim.state.document import State
from tfshim.terraform import backend, config
from tfshim.terraform.ask import ask, failure
from tfshim.terraform.backend import Backend
from tfshim.terraform.call import Call

# Version managers choose by directory, and the private one has no pin.
_PINS = ("TFENV_TERRAFORM_VERSION", "ASDF_TERRAFORM_VERSION", "MISE_TERRAFORM_VERSION")


class Copy(NamedTuple):
    workspace: str
    source: State
    destination: State


def copies(call: Call) -> list[Copy]:
    """Each workspace that has a state at the destination and one to put in its place."""
    old = None if call.invocation.enabled("-reconfigure") else backend.recorded(call)
    old = _anchored(call, old or Backend("local", {}))
    if old.type == "local" and not any(map(os.path.exists, old.config.values())):
        return []
    private = _initialised(call)
    new = _anchored(call, backend.in_use(private))
    if new == old:
        return []
    there = _states(private, new)
    here = _states(private, old) if there else {}
    return [Copy(name, here[name], there[name]) for name in there if name in here]


def _anchored(call: Call, found: Backend) -> Backend:
    if found.type != "local":
        return found
    defaults = {"path": backend.STATE, "workspace_dir": backend.WORKSPACES}
    return Backend("local", {k: call.path(found.config.get(k) or v) for k, v in defaults.items()})


def _initialised(call: Call) -> Call:
    """A directory that has the new backend and nothing else."""
    block = config.setting(call, "backend", "cloud")
    if block and block.source.startswith("{"):
        body = json.loads(block.source)
        document = {"terraform": {block.kind: {block.labels[0]: body} if block.labels else body}}
        main = scratch.save("main.tf.json", json.dumps(document).encode())
    else:
        source = block.source if block else 'backend "local" {}'
        main = scratch.save("main.tf", f"terraform {{\n{source}\n}}\n".encode())
    folder = os.path.dirname(main)
    variables = {"TF_DATA_DIR": ".terraform", "TF_WORKSPACE": ""} | dict.fromkeys(
        _PINS, call.binary.version
    )

    def absolute(_: Flag, value: str) -> str:
        return call.path(value) if value and "=" not in value else value

    given = call.repeatable().invocation.only("-backend-config")
    # The flags stay with the call, so that those from TF_CLI_ARGS go back into the environment.
    settings = Invocation((f"-chdir={folder}",), "init", given).with_values(absolute)
    private = Call(call.binary, call.settings, settings, variables=tuple(variables.items()))
    # With no providers to be found it fails, offline, once it has recorded the backend.
    nowhere = files.private_directory(os.path.join(folder, "none"))
    result = ask(private, "init", "-input=false", f"-plugin-dir={nowhere}", *settings.arguments)
    if not backend.recorded(private):
        raise failure("init", result)
    return private


def _states(private: Call, where: Backend) -> dict[str, State]:
    record = backend.record_path(private)
    backend.repoint(record, record, where)
    found = {}
    listed = ask(private, "workspace", "list")
    if listed.status and b"not supported" not in listed.stderr:
        raise failure("workspace list", listed)
    for line in listed.stdout.decode().splitlines() if not listed.status else ["* default"]:
        if line[:2] in ("* ", "  ") and (name := line[2:].strip()):
            inside = private._replace(variables=(*private.variables, ("TF_WORKSPACE", name)))
            state = stores.BackendStore(inside, where.type).read().state
            if state.resources or b'"primary"' in bytes(state.fields.get("modules", b"")):
                found[name] = state
    return found
