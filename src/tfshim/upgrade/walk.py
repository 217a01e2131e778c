"""An upgrade, step by step: read the states, port the files, prove, and write what was asked."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from tfshim import files, notes, scratch
from tfshim.binary import Binary, version_numbers
from tfshim.capabilities import HCL2, PROVIDER_SOURCES
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.guard import approval
from tfshim.process.ask import ask, early_variables, failure
from tfshim.process.call import Call
from tfshim.releases import pins
from tfshim.state import compare, history, localfile, operation, stores
from tfshim.state.locks import Locked
from tfshim.state.transaction import Step
from tfshim.upgrade import (
    baseline,
    binaries,
    neighbours,
    old_state,
    originals,
    plugins,
    port,
    proof,
    requirements,
    stage,
    tree,
)
from tfshim.upgrade.old_state import Workspace
from tfshim.upgrade.port import Stack
from tfshim.upgrade.proof import Proof
from tfshim.upgrade.work import Stuck, Work

Progress = Callable[[str], None]
_NARROWING = (
    "-target",
    "-target-file",
    "-exclude",
    "-exclude-file",
    "-destroy",
    "-refresh-only",
    "-replace",
)
_WRITING = ("-state-out", "-backup", "-generate-config-out", "-json-into")


class Rehearsal(NamedTuple):
    call: Call  # with the new release
    start: Binary | None
    reaching: Call  # reaches the backend
    originals: old_state.Originals
    work: list[Work]
    proofs: list[Proof]
    stack: Stack | None = None  # None if it could not be ported
    pins: dict[str, bytes | None] = {}  # noqa: RUF012 - a tuple's default, never changed
    lock_file: bytes = b""
    others: tuple[str, ...] = ()  # the directories that use a changed file too

    @property
    def proved(self) -> bool:
        return not self.work and all(each.holds for each in self.proofs)

    @property
    def changes(self) -> dict[str, bytes | None]:
        return self.stack.changes | self.pins if self.stack else {}

    @property
    def due(self) -> list[Proof]:
        """Those whose states the new release has yet to write."""
        return [each for each in self.proofs if _is_due(each, self.originals.usual)]


def _is_due(found: Proof, usual: Binary | None) -> bool:
    workspace, old = found.workspace, old_state.writer(found.workspace, usual)
    return not workspace.is_empty and bool(old and not binaries.same(old, workspace.call.binary))


def check_arguments(call: Call) -> None:
    if given := call.invocation.only(*_NARROWING, *_WRITING, "-backend-config"):
        raise ShimError(
            f"{given[0].name} has no place in the proof, which is a whole plan with the backend "
            "that `init` recorded. Leave it out."
        )
    if call.invocation.operands:
        raise ShimError(
            "only flags can go to the plans. Run this in the root module, and name a state or a "
            "variable file elsewhere with -state or -var-file."
        )
    if stores.encrypted(call):
        raise ShimError("a rehearsal would store the encrypted state decrypted.")
    kind = backend.in_use(call).type
    if kind == "uninitialised":
        raise ShimError(
            "the backend is not initialised. Run `terraform init` with the old release."
        )
    if kind == "cloud":
        raise ShimError("HCP Terraform sets the release for each workspace. Upgrade it there.")


def rehearse(current: Call, target: Binary, porting: bool, progress: Progress) -> Rehearsal:
    """`current` has the release that the directory uses now, if there is one."""
    call = current._replace(binary=target)
    check_arguments(call)
    kept = originals.under_way(call)
    usual = next(
        (b for b in (kept, current.binary) if b and b.version and not binaries.same(b, target)),
        None,
    )
    progress("Reading the states")
    work, reaching, workspaces = [], call, []
    try:
        workspaces = old_state.workspaces(call, reaching := old_state.connected(call))
    except ShimError as error:
        if isinstance(error, Locked) or backend.in_use(call).type == "local":
            raise
        advice = (
            "If the backend's settings have changed in that release, port the files with --write, "
            "mend the settings, and run `terraform init -reconfigure`, which records them even "
            "though it fails on an old state."
        )
        work.append(
            Work(f"{target} cannot read the {backend.in_use(call).type} backend: {error}", advice)
        )
    used = [workspace for workspace in workspaces if not workspace.is_empty]
    start = _start(used, usual, target)
    found = Rehearsal(
        call,
        start or usual,
        reaching,
        old_state.Originals(usual),
        work,
        [Proof(w) for w in workspaces],
    )

    progress("Porting a copy of the configuration" if porting else "Copying the configuration")
    copy, variables = tree.Tree(), port.variable_files([call, *(w.call for w in workspaces)])
    try:
        if porting:
            # With no state to go by, a release that is merely on PATH says nothing about the files.
            age = start or (usual if usual and usual.lacks(PROVIDER_SOURCES) else None)
            stack = port.ported(call, variables, copy, age, plugins.installed(current))
        else:
            stack = port.read(call, variables, copy)
    except Stuck as stuck:
        return found._replace(work=work + stuck.work)
    found = found._replace(stack=stack)
    if porting:
        found = found._replace(
            pins=_pins(call), others=tuple(neighbours.using(stack.changes, stack.folders))
        )
    if target.has(PROVIDER_SOURCES) and (any(w.is_legacy for w in used) or not used):
        names = [
            name for folder in stack.folders for name in requirements.used(stack.texts, folder)
        ]
        work += proof.unnamed_sources(stack, names)
    if work:
        return found
    before = baseline.Baseline(originals.kept(call) if kept else stack.found, found.originals)
    return _proved(found, stack, proof.staged(call, copy, stack), before, progress)


def _start(used: list[Workspace], usual: Binary | None, target: Binary) -> Binary | None:
    """The newest release that wrote a state is the one that the files are for."""
    writers = [found for workspace in used if (found := old_state.writer(workspace, usual))]
    for writer in writers:
        if writer.product == target.product and version_numbers(writer.version) > version_numbers(
            target.version
        ):
            raise ShimError(
                f"the state belongs to {writer}, and {target} is older. Name a later release."
            )
    older = [writer for writer in writers if not binaries.same(writer, target)]
    return max(
        older, key=lambda writer: version_numbers(writer.version), default=target if used else None
    )


def _pins(call: Call) -> dict[str, bytes | None]:
    """The other product's pin goes, or tfshim's own commands would go on using that."""
    wanted = {call.path(name): None for name in pins.FILES.values()} | {
        call.path(pins.FILES[call.binary.product]): f"{call.binary.version}\n".encode()
    }
    return {
        path: data
        for path, data in wanted.items()
        if localfile.read(path).split() != (data or b"").split()
    }


def _proved(
    found: Rehearsal,
    stack: Stack,
    staged: stage.Stage,
    before: baseline.Baseline,
    progress: Progress,
) -> Rehearsal:
    proofs, work = [], list[Work]()
    try:
        if all(each.workspace.is_empty for each in found.proofs):
            progress(f"Validating with {found.call.binary}")
            staged.validate()
        for each in found.proofs:
            if not (workspace := each.workspace).is_empty:
                progress(f"Planning the workspace {workspace.name} with {found.call.binary}")
                old = old_state.writer(workspace, found.originals.usual)
                try:
                    each = proof.planned(staged, stack, workspace)
                    each = proof.judged(each, stack, bool(old and old.lacks(HCL2)), before.changes)
                except Stuck as stuck:
                    each = each._replace(work=tuple(proof.outside_modules(stuck.work, stack)))
            proofs.append(each)
    except Stuck as stuck:
        proofs, work = found.proofs, proof.outside_modules(stuck.work, stack)
    return found._replace(proofs=proofs, work=work, lock_file=staged.lock_file())


def check_states(found: Rehearsal) -> None:
    old_state.check_unchanged(found.call, found.reaching, [each.workspace for each in found.proofs])


def steps(found: Rehearsal) -> list[Step]:
    """The writes of the states, each with its original. Nothing is written yet."""
    proved = [(each.workspace, each.wanted) for each in found.due if each.wanted]
    writes, doubt = old_state.steps(proved, found.originals)
    if doubt:
        approval.demand(
            found.call, history.UPGRADE, doubt, [compare.identity(s.before.state) for s in writes]
        )
    check_states(found)
    return writes


def check_files(found: Rehearsal) -> None:
    for path, data in found.stack.found.items() if found.stack else ():
        if localfile.read(path) != data:
            raise ShimError(
                f"{os.path.relpath(path)} changed during the rehearsal, so nothing was "
                "written. Run this again."
            )


def write_files(found: Rehearsal) -> None:
    """All of them or none, even if the shim is killed."""
    assert found.stack
    call, changes = found.call, dict[str, bytes | None]()
    if found.others:
        names = [os.path.relpath(folder, call.directory) for folder in found.others]
        reason = (
            f"the port changes files that {notes.listed(names)} uses too, and the old release may "
            "not read them afterwards. Upgrade those next, or give them a copy of their own first."
        )
        approval.demand(call, history.UPGRADE, reason, names)
    for path, data in found.changes.items():
        if (
            changes.setdefault(real := os.path.realpath(path) if data is not None else path, data)
            != data
        ):
            raise ShimError(
                f"{real} is linked into modules that need it ported differently. Give each a copy."
            )
        if not os.access(os.path.dirname(real), os.W_OK):
            raise ShimError(f"{os.path.dirname(real)} is not writable, so nothing was written.")
    pinned = {path: localfile.read(path) for path in found.pins if os.path.isfile(path)}
    originals.keep(call, found.stack.found | pinned, found.start)

    def write() -> None:
        for path, data in changes.items():
            if data is None:
                os.unlink(path)
            else:
                files.publish(
                    path,
                    data,
                    mode=os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o644,
                )

    if not localfile.unkillably(write):
        raise ShimError(
            f"writing the files failed. Those from before are in {originals.folder(call)}."
        )


def write_states(found: Rehearsal, writes: list[Step]) -> str:
    """Returns the id in the history."""
    with operation.recording(found.call, history.UPGRADE) as recorded:
        done = old_state.write(recorded, writes, lambda: check_states(found)) if writes else []
    originals.finish(found.call)
    return done[0].id if done else ""


def initialise(found: Rehearsal) -> None:
    """The real `init`, with the proof's providers and the backend's settings as they were."""
    call, flags = old_state.named_for(found.call, found.call.workspace), plugins.flags(found.call)
    if found.lock_file and found.lock_file != localfile.read(call.path(stage.LOCK_FILE)):
        files.publish(call.path(stage.LOCK_FILE), found.lock_file, mode=0o644)
    if backend.recorded(call):
        settings = scratch.save(
            "backend.json", json.dumps(old_state.recorded_settings(call)).encode()
        )
        flags += ["-reconfigure", f"-backend-config={settings}"]
    if (
        result := ask(call, "init", "-input=false", "-no-color", *flags, *early_variables(call))
    ).status:
        raise failure("init", result)
