"""An `init` that migrates to another environment's backend settings overwrites that one's state.

`-force-copy` does so without asking, and a "yes" from a pipe answers without reading.
"""

import os
import select
import sys

from tfshim import notes, scratch
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, Fix, Rewrite
from tfshim.terraform import backend
from tfshim.terraform.call import Call

ID = "force-copy"
_UNSURE = "cannot tell whether this would overwrite another state"
_ADVICE = "To switch environments without copying, run `init -reconfigure`."


def may_copy(call: Call) -> bool:
    """Whether this `init` can get as far as copying a state to another place."""
    sources = (backend.record_path(call), call.path(backend.STATE), call.path(backend.WORKSPACES))
    if not (call.invocation.enabled("-backend", True) and any(map(os.path.exists, sources))):
        return False
    if not (call.invocation.enabled("-force-copy") or _may_ask(call)):
        return False
    from tfshim.state import migration

    return migration.may_move(call)


def _may_ask(call: Call) -> bool:
    invocation = call.invocation
    if not invocation.enabled("-input", True) or call.getenv("TF_INPUT") in ("0", "false"):
        return False
    if sys.platform != "win32" and os.path.samestat(os.fstat(0), os.stat(os.devnull)):
        return False
    wanted = invocation.enabled("-migrate-state") or invocation.enabled("-reconfigure")
    return wanted or not (call.binary.since("0.15.4") and os.path.exists(backend.record_path(call)))


def when(call: Call) -> bool:
    """A person at a terminal is shown both states by Terraform, and decides."""
    unattended = call.invocation.enabled("-force-copy") or not (os.isatty(0) or call.stdin)
    return unattended and may_copy(call)


def _objection(call: Call) -> tuple[str, list[str]] | None:
    """Why not, and the facts that an approval stands for: one source and one destination."""
    from tfshim.state import compare, migration, places
    from tfshim.terraform import config

    try:
        pairs = migration.foreseen(call).overwrites
    except ShimError as error:
        known = (backend.in_use(call), migration.intended(call))
        block = config.setting(call, "backend", "cloud")
        facts = [f"{n} {places.digest(call, found)}" for n, found in enumerate(known) if found]
        if not known[1]:  # then all that could go into its settings counts
            facts += [block.source if block else "", *_variables(call)]
        return f"{_UNSURE}: {error}", facts
    names = notes.listed(new.store.call.workspace for _, new in pairs)
    # Not the whole path, as the job that is run again may be checked out somewhere else.
    facts = [
        f"{compare.identity(old.snapshot.state)} over {compare.identity(new.snapshot.state)} at "
        + places.of(new.store).removeprefix(call.directory)
        for old, new in pairs
    ]
    reason = f"the new backend has another state (workspace {names}), and this would overwrite it."
    return (reason, facts) if pairs else None


def _variables(call: Call) -> list[str]:
    from tfshim import cache, files

    given = [
        f.value or ""
        for f in call.repeatable().invocation.only("-backend-config", "-var", "-var-file")
    ]
    paths = map(call.path, [*given, *cache.listing(call.directory, (".tfvars", ".tfvars.json"))])
    set_outside = [
        f"{name}={value}" for name, value in os.environ.items() if name.startswith("TF_VAR_")
    ]
    return [
        *(g for g in given if "=" in g),
        *map(files.read_text, filter(os.path.isfile, paths)),
        *set_outside,
    ]


def rewrite(call: Call) -> Rewrite | None:
    """Let an `init` go on whose input does not say yes. Terraform would have read that input."""
    if call.invocation.enabled("-force-copy") or sys.platform == "win32" or not when(call):
        return None
    from tfshim.guard import approval

    if not (objection := _objection(call)) or approval.given(call, ID, objection[1]):
        return None
    answer = os.read(0, 4096) if select.select([0], [], [], 0)[0] else b""
    if b"yes" in answer or not (answer or objection[0].startswith(_UNSURE)):
        return None
    declined = call._replace(stdin=scratch.save("answer", answer))
    return Rewrite(declined, "the input does not say yes, so no state is copied over another")


def refuse(call: Call) -> None:
    from tfshim.guard import approval

    if objection := _objection(call):
        approval.demand(call, ID, f"{objection[0]} {_ADVICE}", objection[1])


FIX = Fix(
    id=ID,
    summary="Refuses an unattended `init` that would copy a state over another non-empty one.",
    report="https://github.com/hashicorp/terraform/issues/18915",
    versions=EVERY_RELEASE,
    commands=("init",),
    rewrite=rewrite,
    when=when,
    refuse=refuse,
)
