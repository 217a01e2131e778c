"""Where a command's state is kept, and how to read it and swap it for another."""

import os
import re

from tfshim.ask import ask, early_variables, failure, users_flags
from tfshim.binary import TOFU
from tfshim.capabilities import (
    HCL2,
    PUSH_NEEDS_A_HIGHER_SERIAL,
    PUSH_TAKES_LOCK_FLAGS,
    VARIABLES_IN_BACKEND,
)
from tfshim.configuration import backend, config
from tfshim.errors import ShimError
from tfshim.output import diagnostics, lock_errors
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, document, localfile
from tfshim.state.document import Snapshot, State
from tfshim.state.locks import Locked, waiting_for_the_lock

_BLOCK = 1 << 16
_LOST_RACE = "same serial|over newer state|higher serial number|lineage"


class Conflict(ShimError):
    def __init__(self) -> None:
        super().__init__("other writers keep changing the state. Try again when they are done.")


class FileStore(NamedTuple):
    call: Call
    path: str

    @property
    def location(self) -> str:
        return os.path.realpath(self.path)

    @property
    def flags(self) -> list[str]:
        """What points one of the shim's own calls at this state."""
        named = self.call.invocation.only("-state", "-state-out")
        return [f"-state={self.path}"] if named else []

    def text(self) -> bytes:
        data = localfile.read(self.path)
        if b'"encrypted_data"' in data and b'"encryption_version"' in data[-200:]:
            raise ShimError(f"{self.path} is encrypted, so tfshim leaves it alone.")
        return data

    def read(self) -> Snapshot:
        data = self.text()
        try:
            return Snapshot(data, document.decode(data, self.path))
        except ShimError:
            if not os.access(self.path, os.W_OK):
                raise
        with localfile.locked(self.path, self.call.invocation) as file:  # it may be half written
            return Snapshot(data := file.readall(), document.decode(data, self.path))

    def swap(self, before: Snapshot, wanted: State) -> State | None:
        """Returns what is stored now, if that could be checked under the lock."""
        wanted, old = (
            wanted._replace(serial=max(before.state.serial, wanted.serial) + 1),
            memoryview(before.data),
        )
        with localfile.locked(self.path, self.call.invocation) as file:
            blocks = (old[at : at + _BLOCK] for at in range(0, len(old), _BLOCK))
            if not (localfile.is_at(file, self.path) and localfile.holds(file, blocks)):
                raise Conflict
            localfile.overwrite(file, lambda: document.pieces(wanted))
            return wanted if localfile.holds(file, document.pieces(wanted)) else None


class BackendStore(NamedTuple):
    """Reached only through the user's Terraform, so every backend and its locking work."""

    call: Call
    location: str  # the backend's type: its settings can hold credentials

    @property
    def flags(self) -> list[str]:
        return []

    def text(self) -> bytes:
        # Some backends, such as consul, take the lock even to read.
        pulled = waiting_for_the_lock(self.call.invocation, lambda: self._state("pull"))
        # Notices about slow locks and deprecated settings can come first.
        data = pulled if pulled.startswith(b"{") else b"".join(pulled.partition(b"\n{")[1:])
        if not data and re.search(rb'"serial"|Error|Failed', pulled):
            raise ShimError(f"{self.call.binary.path} changes the output of `state pull`.")
        return data

    def read(self) -> Snapshot:
        return Snapshot(data := self.text(), document.decode(data, "the pulled state"))

    def swap(self, before: Snapshot, wanted: State) -> State | None:
        # With these serials a push fails if anyone wrote since `before`. 0.11 accepts an equal
        # one, and adds one to that of any document that is not in its own layout.
        call, has = self.call, self.call.binary.has
        serial = before.state.serial + (1 if has(PUSH_NEEDS_A_HIGHER_SERIAL) else -1)
        data = document.encode(wanted._replace(serial=serial, verbatim=b""))
        flags = users_flags(call, "-ignore-remote-version", *["-lock"] * has(PUSH_TAKES_LOCK_FLAGS))

        def push() -> None:
            # An emptied or lock-less backend checks nothing, so look again at the last moment.
            # For the same reason it is the shim that waits for a lock: its holder may be a destroy.
            if not _same(self.read(), before):
                raise Conflict
            self._state("push", *flags, "-", stdin=data)

        waiting_for_the_lock(self.call.invocation, push)
        return None

    def _state(self, verb: str, *words: str, stdin: bytes = b"") -> bytes:
        result = ask(self.call, "state", verb, *early_variables(self.call), *words, stdin=stdin)
        if not result.status:
            return result.stdout
        if (cause := lock_errors.cause(result)) == lock_errors.HELD:
            raise Locked
        if cause == lock_errors.DENIED:
            raise ShimError("access to the state's lock was denied. Check the credentials.")
        raise Conflict if result.search(_LOST_RACE) else failure(f"state {verb}", result)


Store = FileStore | BackendStore


def _same(one: Snapshot, other: Snapshot) -> bool:
    if one.data == other.data:
        return True
    a, b = one.state, other.state  # 0.12 prints resources in a random order
    same_serial = (a.lineage, a.serial) == (b.lineage, b.serial)
    return same_serial and compare.contents(a) == compare.contents(b)


def source(call: Call) -> Store:
    """The state that the command reads."""
    return _ends(call)[0]


def destination(call: Call) -> Store:
    """The state that the command writes."""
    named = call.invocation.value("-state-out")
    if named and call.invocation.command == "state mv":  # a file, whatever the backend
        return FileStore(call, call.path(named))
    return _ends(call)[1]


def _ends(call: Call) -> list[Store]:
    kind, settings = ("local", {}) if backend.names_a_file(call) else backend.in_use(call)
    if kind != "local" or (encrypted(call) and not call.invocation.value("-state")):
        return [BackendStore(call, kind)] * 2
    return [FileStore(call, path) for path in backend.local_files(call, settings)]


def readable(call: Call) -> Store:
    """Like `source`, but a 0.11 file comes as a newer binary sees it: in the current format."""
    store = source(call)
    legacy = isinstance(store, FileStore) and localfile.is_legacy(store.path)
    return through_terraform(call) if legacy and call.binary.has(HCL2) else store


def unflagged(call: Call) -> Call:
    """The call as a command that names no file of its own, and so uses the directory's state."""
    plain = call.invocation.without("-state", "-state-out")
    return call.with_invocation(plain._replace(command="plan"))


def workspaces(call: Call) -> list[str] | None:
    """None for a backend that has only one state."""
    kind, settings = backend.in_use(call)
    if kind == "local":
        folder = call.path(settings.get("workspace_dir") or backend.WORKSPACES)
        return ["default", *backend.local_workspaces(folder)]
    variables = early_variables(call) if call.binary.has(VARIABLES_IN_BACKEND) else []
    listed = ask(call, "workspace", "list", *variables)
    if listed.status and not listed.search("not supported"):
        raise failure("workspace list", listed)
    rows = re.findall(r"(?m)^[* ] (\S+)$", diagnostics.uncoloured(listed.stdout))
    # Consul lists them in another order each time.
    return None if listed.status else sorted(rows, key=lambda name: (name != "default", name))


def past_own_lock(call: Call) -> Call:
    """For reading only, while the command's own Terraform holds the lock and waits."""
    call = call.with_invocation(call.invocation.without("-lock-timeout"))
    found = backend.recorded(call)
    if not found or found.type not in ("consul", "etcdv3"):  # only these lock in order to read
        return call
    return backend.switched(call, found._replace(config=found.config | {"lock": False}))


def through_terraform(call: Call) -> Store:
    """Like `source`, but by pull and push, which upgrade. These cannot reach a -state file."""
    store = source(call)
    return store if store.flags else BackendStore(call, store.location)


def encrypted(call: Call) -> bool:
    """Whether `state pull` decrypts, so that what it prints must not be stored."""
    return call.binary.product == TOFU and bool(
        call.getenv("TF_ENCRYPTION") or config.setting(call, "encryption")
    )
