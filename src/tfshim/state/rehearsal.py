"""Plan against a private copy of the state, touching neither the directory nor the backend."""

import os
import shutil
import uuid
from collections.abc import Iterable

from tfshim import files, scratch
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.invocation.parse import flag
from tfshim.output import plan_text
from tfshim.output.result import Result
from tfshim.plans import plan, planfile
from tfshim.plans.plan import ResourceChange
from tfshim.process.ask import answer, ask, early_variables, failure
from tfshim.process.call import Call
from tfshim.state import document, stores
from tfshim.state.document import State

_OURS = ("-out", "-state", "-json", "-input", "-no-color", "-detailed-exitcode")


def rehearse(call: Call, state: State) -> list[ResourceChange]:
    """What a plan would do if this were the state."""
    call, saved, printed = _planned(call, state)
    if b"Plan:" not in printed and plan_text.read(printed, call.binary).complete:
        return []
    return plan.changes(call, saved)


def refreshed(call: Call, state: State, targets: Iterable[Address]) -> State:
    """The state once the providers have looked for these objects."""
    targeted = call.with_invocation(
        call.invocation, *(flag("-target", str(place)) for place in targets)
    )
    return document.decode(planfile.prior_state(_planned(targeted, state)[1]))


def initialised(call: Call, state: State) -> Call:
    """The call with its own modules and providers, for where the user's `init` cannot succeed."""
    os.mkdir(private := scratch.path("data"))
    if os.path.isfile(chosen := os.path.join(call.data_directory, "plugin_path")):
        shutil.copy(chosen, private)  # what an earlier `init -plugin-dir` asked for
    record = os.path.join(private, backend.STATE)
    own = call.with_variable("TF_DATA_DIR", private).in_workspace(call.workspace)
    backend.repoint(backend.record_path(call), record, _as_backend(own, _copy(state)[0]))
    answer(own, "init", "-input=false", "-backend=false", *early_variables(call))
    if not backend.recorded(call):
        os.unlink(record)
    return own


def _copy(state: State) -> tuple[str, str]:
    """Its lineage is a marker, which proves later that a plan has read it."""
    marker = str(uuid.uuid4())
    return scratch.save(backend.STATE, document.encode(state._replace(lineage=marker))), marker


def attempt(call: Call, state: State) -> Result:
    """How a plan would end if this were the state."""
    return _attempt(call, state)[2]


def _planned(call: Call, state: State) -> tuple[Call, str, bytes]:
    call, saved, result = _attempt(call, state)
    if result.status or result.errors:
        raise failure("plan", result)
    return call, saved, result.stdout


def _attempt(call: Call, state: State) -> tuple[Call, str, Result]:
    if stores.encrypted(call):
        raise ShimError("a rehearsal would store the encrypted state decrypted.")
    copy, marker = _copy(state if state.fields else document.blank(call.binary.version))
    saved = os.path.join(os.path.dirname(copy), "rehearsal.tfplan")
    flags = ["-input=false", "-no-color", f"-out={saved}"]
    if backend.in_use(call).type == "local":
        flags.append(f"-state={copy}")
    elif backend.recorded(call):  # other backends ignore -state without a word
        call = backend.switched(call, _as_backend(call, copy))
    else:
        raise ShimError("the backend is not initialised. Run `terraform init`.")
    result = ask(call, "plan", *flags, *call.invocation.without(*_OURS).arguments)
    if not (result.status or result.errors) and planfile.header(saved).lineage != marker:
        raise ShimError("the plan did not read the copy of the state, so it proves nothing.")
    return call, saved, result


def _as_backend(call: Call, copy: str) -> backend.Backend:
    workspaces = os.path.join(os.path.dirname(copy), "workspaces")
    shutil.copy(copy, files.private_directory(os.path.join(workspaces, call.workspace)))
    return backend.Backend("local", {"path": copy, "workspace_dir": workspaces})
