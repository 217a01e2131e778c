"""An `init` that migrates to another environment's backend settings overwrites that one's state.

`-force-copy` does so without asking, and a "yes" from a pipe answers without reading.
"""

import os
import sys

from tfshim import cache, files, notes, scratch
from tfshim.backups import step as backups
from tfshim.configuration import backend, config
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Fix, Rewrite, on
from tfshim.guard import approval
from tfshim.invocation.parse import VARIABLE_FLAGS
from tfshim.libraries import select
from tfshim.state import compare, migration, places

ID = "force-copy"
_UNSURE = "cannot tell whether this would overwrite another state"
_ADVICE = "To switch environments without copying, run `init -reconfigure`."


def when(call: Call) -> bool:
    """A person at a terminal is shown both states by Terraform, and decides."""
    unattended = call.invocation.enabled("-force-copy") or not (
        notes.stdin_is_a_terminal() or call.stdin
    )
    return unattended and backups.may_copy(call)


def _objection(call: Call) -> tuple[str, list[str]] | None:
    """Why not, and the facts that an approval stands for: one source and one destination."""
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
    flags = call.repeatable().invocation.only("-backend-config", *VARIABLE_FLAGS)
    given = [flag.value or "" for flag in flags]
    paths = map(call.path, [*given, *cache.listing(call.directory, (".tfvars", ".tfvars.json"))])
    given += (f"{name}={text}" for name, text in os.environ.items() if name.startswith("TF_VAR_"))
    return [*(g for g in given if "=" in g), *map(files.read_text, filter(os.path.isfile, paths))]


def rewrite(call: Call) -> Rewrite | None:
    """Let an `init` go on whose input does not say yes. Terraform would have read that input."""
    if call.invocation.enabled("-force-copy") or sys.platform == "win32" or not when(call):
        return None
    if not (objection := _objection(call)) or approval.given(call, ID, objection[1]):
        return None
    answer = os.read(0, 4096) if select.select([0], [], [], 0)[0] else b""
    if b"yes" in answer or not (answer or objection[0].startswith(_UNSURE)):
        return None
    declined = call._replace(stdin=scratch.save("answer", answer))
    return Rewrite(declined, "the input does not say yes, so no state is copied over another")


def refuse(call: Call) -> None:
    if objection := _objection(call):
        approval.demand(call, ID, f"{objection[0]} {_ADVICE}", objection[1])


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses an unattended `init` that would copy a state over another non-empty one.",
    report="https://github.com/hashicorp/terraform/issues/18915",
    versions=EVERY_RELEASE,
    commands=on("init"),
    rewrite=rewrite,
    when=when,
    refuse=refuse,
)
