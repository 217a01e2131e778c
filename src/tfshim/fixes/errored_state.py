"""When an apply cannot save its state it writes errored.tfstate, which the next run ignores.

That run then creates again everything that the failed one made.
"""

import os

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Finding, Fix, Result, Run, for_pasting, on
from tfshim.guard import approval
from tfshim.libraries import hashlib
from tfshim.state import compare, document, stores

ID = "errored-state"
NAME = "errored.tfstate"


def _standing(call: Call, current: "document.State | None" = None) -> str:
    """Whether the file is "resolved", "unresolved", or of "another" workspace or backend."""
    try:
        errored = stores.FileStore(call, call.path(NAME)).read().state
        current = current or stores.source(call).read().state
    except ShimError:
        return "unresolved"
    if current.lineage and errored.lineage != current.lineage:
        return "another"
    # A higher serial alone may be a colleague's apply, which does not know these objects.
    known = compare.objects(errored).items() <= compare.objects(current).items()
    later = current.lineage and current.serial >= errored.serial
    return "resolved" if known and later else "unresolved"


def _finding(call: Call) -> Finding:
    return Finding(
        f"an earlier run left {NAME}, and the state does not have what that run did",
        f"If nobody has applied since, run `{for_pasting(call, 'state', 'push', NAME)}`. "
        "Otherwise import what it lists, and remove it.",
    )


def refuse(call: Call) -> None:
    if _standing(call) == "unresolved":
        with open(call.path(NAME), "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        approval.demand(call, ID, "{}. {}".format(*_finding(call)), [digest])


def wrap(call: Call, run: Run) -> Result:
    if _standing(call) == "resolved":  # later applies would make it look unresolved again
        os.replace(call.path(NAME), call.path(NAME + ".resolved"))
        notes.note(ID, f"the state has all that {NAME} has; renamed it to {NAME}.resolved")
    return run(call)


def when(call: Call) -> bool:
    return os.path.isfile(call.path(NAME))


def examine(call: Call, state: "document.State") -> list[Finding]:
    return [_finding(call)] if when(call) and _standing(call, state) == "unresolved" else []


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses to apply while an `errored.tfstate` holds work that the state lacks.",
    report="https://github.com/hashicorp/terraform/issues/14298",
    versions=EVERY_RELEASE,
    commands=on("apply", "destroy"),
    when=when,
    refuse=refuse,
    wrap=wrap,
    examine=examine,
)
