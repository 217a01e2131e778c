"""The rehearsal of an upgrade: read the states, port the files, and prove. It writes nothing."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from tfshim.binary import TERRAFORM, Binary, version_numbers
from tfshim.capabilities import HCL2, LOCK_FILE, PROVIDER_SOURCES
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.releases import pins
from tfshim.state import localfile, stores
from tfshim.upgrade import (
    baseline,
    binaries,
    neighbours,
    nodes,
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
# These narrow a plan, write a file, or would choose another state.
_OUT_OF_PLACE = """-target -target-file -exclude -exclude-file -destroy -refresh-only -replace
-state-out -backup -generate-config-out -json-into -backend-config""".split()  # noqa: SIM905


class Rehearsal(NamedTuple):
    call: Call  # with the new release
    start: Binary | None
    reaching: Call  # reaches the backend
    pulls: old_state.OldPulls
    work: list[Work]
    proofs: list[Proof]
    stack: Stack | None = None  # None if it could not be ported
    pins: Mapping[str, bytes | None] = MappingProxyType({})
    lock_file: bytes = b""
    others: tuple[str, ...] = ()  # the directories that use a changed file too

    @property
    def proved(self) -> bool:
        return not self.work and all(each.holds for each in self.proofs)

    @property
    def changes(self) -> dict[str, bytes | None]:
        return {**self.stack.changes, **self.pins} if self.stack else {}

    @property
    def due(self) -> list[Proof]:
        """Those whose states the new release has yet to write."""
        return [each for each in self.proofs if _is_due(each, self.pulls.usual)]


def _is_due(found: Proof, usual: Binary | None) -> bool:
    workspace, old = found.workspace, old_state.writer(found.workspace, usual)
    # Even an empty file has the old release's stamp, which the shim would go on to protect.
    stored = not workspace.is_empty or (workspace.is_local and bool(workspace.before.state.fields))
    return stored and bool(old and not binaries.same(old, workspace.call.binary))


def check_arguments(call: Call) -> None:
    if given := call.invocation.only(*_OUT_OF_PLACE):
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
    if backend.in_use(call).type == "cloud":
        raise ShimError("HCP Terraform sets the release for each workspace. Upgrade it there.")


def rehearse(current: Call, target: Binary, porting: bool, progress: Progress) -> Rehearsal:
    """`current` has the release that the directory uses now, if there is one."""
    check_arguments(call := current._replace(binary=target))
    ported_from = originals.release(call)
    if current.binary.version and not ported_from:
        old_state.check_backend(current)
    others = (found for found in (ported_from, current.binary) if found and found.version)
    usual = next((found for found in others if not binaries.same(found, target)), None)
    progress("Reading the states")
    reaching, workspaces, work = _read(call)
    used = [workspace for workspace in workspaces if not workspace.is_empty]
    start = _start(used, usual, target)
    proofs = list(map(Proof, workspaces))
    found = Rehearsal(call, start or usual, reaching, old_state.OldPulls(usual), work, proofs)

    progress("Porting a copy of the configuration" if porting else "Copying the configuration")
    copy, variables = tree.Tree(), port.variable_files([call, *(w.call for w in workspaces)])
    # A recent release on PATH says nothing about the files. An old one outweighs a newer state.
    only_old = usual if usual and usual.lacks(LOCK_FILE) else None
    age = (only_old or start) if start in (None, target) else start
    try:
        if porting:
            stack = port.ported(call, variables, copy, age, plugins.installed(current))
            sharing = tuple(neighbours.using(stack.changes, stack.folders))
            found = found._replace(pins=_pins(call), others=sharing)
        else:
            stack = port.read(call, variables, copy)
    except Stuck as stuck:
        return found._replace(work=work + stuck.work)
    found = found._replace(stack=stack)
    if _lacks_its_backend(call, stack):
        advice = "Run `terraform init`. It records the backend even where it fails on an old state."
        work = [Work("the backend is not initialised, so no state was read", advice)]
        found = found._replace(work=work, proofs=[])
    if target.has(PROVIDER_SOURCES) and (any(w.is_legacy for w in used) or not used):
        names = [n for folder in stack.folders for n in requirements.used(stack.texts, folder)]
        if unnamed := proof.unnamed_sources(stack, names):  # `init` would install a guess
            return found._replace(work=work + unnamed)
    before = baseline.Baseline(stack.found, found.pulls, progress)
    return _proved(found, stack, proof.staged(call, copy, stack), before, progress)


def _read(call: Call) -> tuple[Call, list[Workspace], list[Work]]:
    """A backend that the new release cannot reach is work for a person, and the port goes on."""
    if (kind := backend.in_use(call).type) == "uninitialised":
        return call, [], []
    try:
        reaching = old_state.connected(call)
        return reaching, old_state.workspaces(call, reaching), []
    except ShimError as error:
        if kind == "local":
            raise
        advice = (
            "If that release wants other settings, port the files with --write, mend the settings, "
            "and run `terraform init -reconfigure`. It fails on an old state, but records them."
        )
        return call, [], [Work(f"{call.binary} cannot read the {kind} backend: {error}", advice)]


def _lacks_its_backend(call: Call, stack: Stack) -> bool:
    """By the ported files, as a block can be missed in the syntax of 0.11."""
    settings = (b for b in nodes.declared(stack.texts, call.directory) if b.kind == "terraform")
    kinds = {inner.kind for block in settings for inner in block.blocks}
    return not (backend.recorded(call) or kinds.isdisjoint(("backend", "cloud", "state_store")))


def _start(used: list[Workspace], usual: Binary | None, target: Binary) -> Binary | None:
    """The newest release that wrote a state is the one that the files are for."""
    writers = [found for workspace in used if (found := old_state.writer(workspace, usual))]
    older = [writer for writer in writers if not binaries.same(writer, target)]
    if newer := next((writer for writer in older if binaries.is_later(writer, target)), None):
        raise ShimError(
            f"the state belongs to {newer}, and {target} is older. Name a later release."
        )
    newest = max(older, key=lambda writer: version_numbers(writer.version), default=target)
    return newest if used else None


def _pins(call: Call) -> dict[str, bytes | None]:
    """A pin for Terraform goes, or tfshim's own commands would prefer it to one for OpenTofu."""
    wanted: dict[str, bytes | None] = {call.path(pins.FILES[TERRAFORM]): None}
    wanted[call.path(pins.FILES[call.binary.product])] = f"{call.binary.version}\n".encode()
    return {
        p: new for p, new in wanted.items() if localfile.read(p).split() != (new or b"").split()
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
                old = old_state.writer(workspace, found.pulls.usual)
                try:
                    each = proof.planned(staged, stack, workspace)
                    each = proof.judged(each, stack, bool(old and old.lacks(HCL2)), before.changes)
                except Stuck as stuck:
                    each = each._replace(work=tuple(proof.outside_modules(stuck.work, stack)))
            elif _is_due(each, found.pulls.usual):
                each = each._replace(wanted=old_state.pulled(workspace))
            proofs.append(each)
    except Stuck as stuck:
        proofs, work = found.proofs, proof.outside_modules(stuck.work, stack)
    return found._replace(proofs=proofs, work=found.work + work, lock_file=staged.lock_file())
