"""Plan against a private copy of the state, touching neither the directory nor the backend."""

import os
import shutil
import sys
import uuid

from tfshim import scratch
from tfshim.errors import ShimError
from tfshim.state import document
from tfshim.state.document import State
from tfshim.terraform import backend, plan, planfile
from tfshim.terraform.ask import ask, failure
from tfshim.terraform.call import Call
from tfshim.terraform.plan import ResourceChange
from tfshim.terraform.plan_text import errors, read

_OURS = ("-out", "-state", "-json", "-input", "-no-color", "-detailed-exitcode")


def rehearse(call: Call, state: State) -> list[ResourceChange]:
    """What a plan would do if this were the state."""
    marker = str(uuid.uuid4())
    data = document.encode(state._replace(lineage=marker))
    copy = scratch.save("terraform.tfstate", data)
    saved = os.path.join(os.path.dirname(copy), "rehearsal.tfplan")
    flags = ["-input=false", "-no-color", f"-out={saved}"]
    if backend.in_use(call).type == "local":
        flags.append(f"-state={copy}")
    else:  # other backends ignore -state without a word
        call = call._replace(variables=(("TF_DATA_DIR", _data_directory(call, copy)),))
    result = ask(call, "plan", *flags, *call.invocation.without(*_OURS).arguments)
    if result.status or errors(result):
        raise failure("plan", result)
    if planfile.stamp(saved).lineage != marker:
        raise ShimError("the plan did not read the copy of the state, so it proves nothing.")
    if b"Plan:" not in result.stdout and read(result.stdout).complete:
        return []
    return plan.changes(call, saved)


def _data_directory(call: Call, copy: str) -> str:
    """The user's modules and providers, with a record that the backend is the local copy."""
    if not backend.recorded(call):
        raise ShimError("the backend is not initialised. Run `terraform init`.")
    folder = os.path.dirname(copy)
    os.mkdir(private := os.path.join(folder, "data"))
    for entry in os.scandir(call.data_directory):
        if entry.name != "terraform.tfstate":
            _link(entry.path, os.path.join(private, entry.name))
    workspaces = os.path.join(folder, "workspaces")
    os.makedirs(own := os.path.join(workspaces, call.workspace))
    shutil.copy(copy, own)
    local = backend.Backend("local", {"path": copy, "workspace_dir": workspaces})
    backend.repoint(backend.record_path(call), os.path.join(private, "terraform.tfstate"), local)
    return private


def _link(source: str, target: str) -> None:
    if sys.platform != "win32":
        os.symlink(source, target)
    else:  # a link takes a privilege there
        (shutil.copytree if os.path.isdir(source) else shutil.copy)(source, target)
