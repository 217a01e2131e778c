"""Some releases ignore `state push -force` on a remote backend."""

from tfshim import notes
from tfshim.fixes import STATE, Call, Fix, Result, Run, on
from tfshim.state import stores, transaction

ID = "push-force"
_IGNORED = r"cannot (import state with (serial|lineage)|overwrite existing state with serial)"


def wrap(call: Call, run: Run) -> Result:
    result = run(call)
    (given,) = call.invocation.operands
    path = call.stdin if given == "-" else call.path(given)
    if not (path and result.search(_IGNORED)) or result.interrupted:
        return result
    wanted = stores.FileStore(call, path).read().state
    transaction.change(
        stores.source(call), ID, lambda state: wanted._replace(lineage=state.lineage)
    )
    notes.note(
        ID, f"{call.binary} ignores -force; pushed it under the backend's serial and lineage"
    )
    return Result(0)


FIX = Fix(
    id=ID,
    kind=STATE,
    summary="Makes `state push -force` work on a remote backend.",
    report="https://github.com/hashicorp/terraform/issues/25761",
    versions={"terraform": ">=0.12.25,<0.13.3"},
    commands=on("state push", only_with=("-force",)),
    when=lambda call: call.invocation.enabled("-force") and len(call.invocation.operands) == 1,
    wrap=wrap,
    mends_errors=True,
)
