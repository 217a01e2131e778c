"""One `apply` as two commands. Each flag goes to the step that takes it."""

import os

from tfshim import scratch
from tfshim.invocation.parse import Flag, flag
from tfshim.terraform.call import Call

_APPLY_ONLY = ("-auto-approve", "-force", "-state-out", "-backup")
_SELECTING = ("-target", "-target-file", "-exclude", "-exclude-file", "-replace", "-invoke")
_PLAN_ONLY = (*_SELECTING, "-destroy", "-refresh", "-refresh-only")


def planning(call: Call, path: str) -> Call:
    """Without a `path`, the plan is only speculative."""
    added = [flag("-detailed-exitcode")]
    added += [flag("-out", path)] if path else []
    added += [flag("-destroy")] if call.invocation.command == "destroy" else []
    invocation = call.invocation.without(*_APPLY_ONLY).adding(*added)._replace(command="plan")
    # This variable takes away the advice on how to apply the saved plan.
    return call.instead(invocation)._replace(variables=(*call.variables, ("TF_IN_AUTOMATION", "1")))


def applying(call: Call, path: str) -> Call:
    invocation = call.invocation.without(*_PLAN_ONLY)
    if not call.binary.since("1.10", tofu="1.11"):  # from then on, ephemeral ones are needed again
        invocation = invocation.without("-var", "-var-file")
    if not call.binary.since("0.12") and (named := invocation.value("-state")):
        written = invocation.value("-state-out") or named
        invocation = invocation.without("-state", "-state-out").adding(flag("-state-out", written))
    return call.instead(invocation.with_operands(path))


def needs_what_it_rejects(call: Call) -> bool:
    """OpenTofu 1.8 to 1.10 may need variables to decrypt, yet takes none with a saved plan."""
    if not call.binary.since(None, tofu="1.8") or call.binary.since(None, tofu="1.11"):
        return False
    from tfshim.state import stores

    return bool(call.invocation.only("-var", "-var-file")) and stores.encrypted(call)


def rereadable(call: Call) -> Call:
    """`-var-file=<(…)` can be read only once, and each step reads it."""

    def spool(given: Flag, value: str) -> str:
        path = call.path(value)
        if given.name != "-var-file" or os.path.isfile(path) or os.path.isdir(path):
            return value
        try:
            with open(path, "rb") as file:
                return scratch.save(os.path.basename(value), file.read())
        except OSError:
            return value  # Terraform reports it

    return call.instead(call.invocation.with_values(spool))
