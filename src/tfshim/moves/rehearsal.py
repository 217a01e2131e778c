"""Plan against a private copy of the state, touching neither the directory nor the backend."""

import os
import shutil
import uuid

from tfshim import scratch
from tfshim.errors import ShimError
from tfshim.state import document
from tfshim.state.document import State
from tfshim.terraform import backend, diagnostics, plan, planfile
from tfshim.terraform.ask import ask, failure
from tfshim.terraform.call import Call
from tfshim.terraform.plan import ResourceChange
from tfshim.terraform.plan_text import read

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
        call = _on_the_copy(call, copy)
    result = ask(call, "plan", *flags, *call.invocation.without(*_OURS).arguments)
    if result.status or diagnostics.reported(result):
        raise failure("plan", result)
    if planfile.stamp(saved).lineage != marker:
        raise ShimError("the plan did not read the copy of the state, so it proves nothing.")
    if b"Plan:" not in result.stdout and read(result.stdout, call.binary).complete:
        return []
    return plan.changes(call, saved)


def _on_the_copy(call: Call, copy: str) -> Call:
    if not backend.recorded(call):
        raise ShimError("the backend is not initialised. Run `terraform init`.")
    workspaces = os.path.join(os.path.dirname(copy), "workspaces")
    os.makedirs(own := os.path.join(workspaces, call.workspace))
    shutil.copy(copy, own)
    return backend.switched(
        call, backend.Backend("local", {"path": copy, "workspace_dir": workspaces})
    )
