"""Writing what a rehearsal has ported and proved: the files, the states, and then `init`."""

import os

from tfshim import files, notes, prescan
from tfshim.ask import ask, early_variables, failure
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.guard import approval
from tfshim.state import compare, history, localfile, migration, operation
from tfshim.state.transaction import Step
from tfshim.upgrade import old_state, originals, plugins, port
from tfshim.upgrade.walk import Rehearsal


def steps(found: Rehearsal) -> list[Step]:
    """The writes of the states, each with its original. Nothing is written yet."""
    proved = [(each.workspace, each.wanted) for each in found.due if each.wanted]
    writes, doubt = old_state.steps(proved, found.pulls)
    if doubt:
        facts = [compare.identity(step.before.state) for step in writes]
        approval.demand(found.call, history.UPGRADE, doubt, facts)
    _check_states(found)
    return writes


def _check_states(found: Rehearsal) -> None:
    old_state.check_unchanged(found.call, found.reaching, [each.workspace for each in found.proofs])


def check_files(found: Rehearsal) -> None:
    if not (stack := found.stack):
        return
    present = [path for folder in stack.folders for path in port.own_files(found.call, folder)]
    for path in (*present, *stack.found):
        if not os.path.exists(path) or localfile.read(path) != stack.found.get(path):
            raise ShimError(
                f"{os.path.relpath(path)} changed during the rehearsal, so nothing was written. "
                "Run this again."
            )


def write_files(found: Rehearsal) -> None:
    """All of them or none, even if the shim is killed."""
    assert found.stack
    call = found.call
    if found.others:
        names = [os.path.relpath(folder, call.directory) for folder in found.others]
        reason = (
            f"the port changes files that are used by {notes.listed(names)} too, which the old "
            "release may then fail to read. Upgrade those next, or first give them their own copy."
        )
        approval.demand(call, history.UPGRADE, reason, names)
    # A pin that is a link is replaced, as its target may be the pin of other directories.
    changes = _through_links(found.stack.changes) | dict(found.pins)
    for folder in set(map(os.path.dirname, changes)):
        if not os.access(folder, os.W_OK):
            raise ShimError(f"{folder} is not writable, so nothing was written. Change its mode.")
    pinned = {path: localfile.read(path) for path in found.pins if os.path.isfile(path)}
    originals.keep(call, found.stack.found | pinned, found.start)

    def write() -> None:
        for path, data in changes.items():
            mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o644
            if data is None:
                os.unlink(path)
            else:
                files.publish(path, data, mode)

    if not localfile.unkillably(write):
        kept = originals.folder(call)
        raise ShimError(f"writing the files failed. Take those from before out of {kept}.")


def _through_links(changes: dict[str, bytes | None]) -> dict[str, bytes | None]:
    found: dict[str, bytes | None] = {}
    for path, data in changes.items():
        real = path if data is None else os.path.realpath(path)
        if found.setdefault(real, data) != data:
            raise ShimError(
                f"{real} is linked into modules that need it ported differently. Give each a copy."
            )
    return found


def write_states(found: Rehearsal, writes: list[Step]) -> str:
    """Returns the id in the history."""
    with operation.recording(found.call, history.UPGRADE) as recorded:
        done = old_state.write(recorded, writes, lambda: _check_states(found)) if writes else []
    originals.finish(found.call)
    return done[0].id if done else ""


def initialise(found: Rehearsal) -> None:
    """The real `init`, with the proof's providers and the backend's settings as they were."""
    call, flags = old_state.named_for(found.call, found.call.workspace), plugins.flags(found.call)
    # A workspace with no state need not have its variable file.
    given = call.invocation.flags
    kept = (f for f in given if f.name != "-var-file" or os.path.exists(call.path(f.value or "")))
    call = call.with_invocation(call.invocation._replace(flags=tuple(kept)))
    if found.lock_file and found.lock_file != localfile.read(call.path(prescan.LOCK_FILE)):
        files.publish(call.path(prescan.LOCK_FILE), found.lock_file, mode=0o644)
    if backend.recorded(call):
        flags += ["-reconfigure", *migration.in_a_file(old_state.recorded_settings(call)).words]
    result = ask(call, "init", "-input=false", "-no-color", *flags, *early_variables(call))
    if result.status:
        raise failure("init", result)
