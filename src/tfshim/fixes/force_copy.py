"""`init -force-copy` with another environment's backend settings overwrites that one's state."""

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, Fix
from tfshim.terraform.call import Call

ID = "force-copy"
_ADVICE = "To switch environments without copying, use -reconfigure in place of -force-copy."


def refuse(call: Call) -> None:
    from tfshim.guard import approval
    from tfshim.state import compare, migration

    try:
        copies = migration.copies(call)
    except ShimError as error:
        reason = f"cannot tell whether this would overwrite another state: {error} {_ADVICE}"
        approval.demand(call, ID, reason, call.invocation.masked().values("-backend-config"))
        return
    lost = [c for c in copies if compare.contents(c.source) != compare.contents(c.destination)]
    if lost:
        names = notes.listed([copy.workspace for copy in lost])
        reason = (
            f"the new backend has another state (workspace {names}), and this would overwrite it. "
        )
        facts = [compare.identity(c.source) + compare.identity(c.destination) for c in lost]
        approval.demand(call, ID, reason + _ADVICE, facts)


FIX = Fix(
    id=ID,
    summary="Refuses an `init -force-copy` that would overwrite another non-empty state.",
    report="https://github.com/hashicorp/terraform/issues/18915",
    versions=EVERY_RELEASE,
    commands=("init",),
    marks=("-force-copy",),
    when=lambda call: (
        call.invocation.enabled("-force-copy") and call.invocation.enabled("-backend", True)
    ),
    refuse=refuse,
)
