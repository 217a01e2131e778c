"""Plan against a private copy of the state, touching neither the directory nor the backend."""

import os
import shutil
import uuid
from collections.abc import Iterable

from tfshim import files, scratch
from tfshim.ask import ask, failure
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.invocation.parse import flag
from tfshim.output import plan_text
from tfshim.output.result import Result
from tfshim.plans import plan, planfile
from tfshim.plans.plan import ResourceChange
from tfshim.process.call import Call
from tfshim.state import document, stores
from tfshim.state.document import State

OWN_FLAGS = ("-out", "-state", "-json", "-input", "-no-color", "-detailed-exitcode")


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
    result = ask(call, "plan", *flags, *call.invocation.without(*OWN_FLAGS).arguments)
    if not (result.status or result.errors):
        check_marker(saved, marker)
    return call, saved, result


def check_marker(saved: str, marker: str) -> None:
    if planfile.header(saved).lineage != marker:
        raise ShimError("the plan did not read the copy of the state, so it proves nothing.")


def _as_backend(call: Call, copy: str) -> backend.Backend:
    workspaces = os.path.join(os.path.dirname(copy), "workspaces")
    shutil.copy(copy, files.private_directory(os.path.join(workspaces, call.workspace)))
    return backend.Backend("local", {"path": copy, "workspace_dir": workspaces})
