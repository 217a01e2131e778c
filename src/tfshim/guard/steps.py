"""One `apply` as two commands. Each flag goes to the step that takes it."""

import os

from tfshim.invocation.parse import VARIABLE_FLAGS, flag
from tfshim.terraform import backend
from tfshim.terraform.call import Call

_APPLY_ONLY = ("-auto-approve", "-force", "-state-out", "-backup", "-suppress-forget-errors")
_SELECTING = ("-target", "-target-file", "-exclude", "-exclude-file", "-replace", "-invoke")
_PLAN_ONLY = (*_SELECTING, "-destroy", "-refresh", "-refresh-only")
_STATE_FLAGS = ("-state", "-state-out")


def planning(call: Call, path: str) -> Call:
    """Without a `path`, the plan is only speculative."""
    added = [flag("-detailed-exitcode")]
    added += [flag("-out", path)] if path else []
    added += [flag("-destroy")] if call.invocation.command == "destroy" else []
    invocation = call.invocation.without(*_APPLY_ONLY).adding(*added)._replace(command="plan")
    if invocation.operands == [""] and call.binary.since("0.15"):  # only `apply` overlooks it
        invocation = invocation.with_operands()
    events = call.path(invocation.value("-json-into"))
    if os.path.exists(events) and not os.path.isfile(events):  # a pipe's reader takes one stream
        invocation = invocation.without("-json-into")
    # This variable takes away the advice on how to apply the saved plan.
    return call.instead(invocation)._replace(variables=(*call.variables, ("TF_IN_AUTOMATION", "1")))


def applying(call: Call, path: str) -> Call:
    invocation = call.invocation.without(*_PLAN_ONLY)
    if not call.binary.since("1.10", tofu="1.11"):  # from then on, ephemeral ones are needed again
        invocation = invocation.without(*VARIABLE_FLAGS)
    if not call.binary.since("0.12") and invocation.only(*_STATE_FLAGS):
        written = backend.local_files(call, {}).written
        invocation = invocation.without(*_STATE_FLAGS).adding(flag("-state-out", written))
    return call.instead(invocation.with_operands(path))


def rejected_with_a_saved_plan(call: Call) -> str:
    """What this apply needs, and its release does not take together with a saved plan."""
    invocation, binary = call.invocation, call.binary
    if not binary.since("0.12") and invocation.only(*_STATE_FLAGS) and backend.recorded(call):
        return "its state file"
    early = binary.since(None, tofu="1.8") and not binary.since(None, tofu="1.11")
    if early and invocation.only(*VARIABLE_FLAGS):
        from tfshim.state import stores

        return "its key" if stores.encrypted(call) else ""
    return ""
