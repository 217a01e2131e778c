"""Both ends of a state migration, read in a private directory before `init` copies anything."""

import functools
import json
import os
import sys
from contextlib import suppress
from typing import Any

from tfshim import files, scratch
from tfshim.ask import ask, failure
from tfshim.capabilities import HEARS_INTERRUPTS_ITSELF, VARIABLES_IN_BACKEND
from tfshim.configuration import backend, config, syntax
from tfshim.configuration.backend import Backend
from tfshim.errors import ShimError
from tfshim.files import read_text
from tfshim.invocation.parse import VARIABLE_FLAGS, Flag, Invocation, flag
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, places, stores
from tfshim.state.document import Snapshot, State
from tfshim.state.stores import Store

# Version managers choose by directory, and the private one has no pin.
_PINS = ("TFENV_TERRAFORM_VERSION", "ASDF_TERRAFORM_VERSION", "MISE_TERRAFORM_VERSION")
_ROOM_FOR_SOCKETS = 80  # providers listen in TMPDIR, and a socket's path has about 100 bytes


class End(NamedTuple):
    store: Store
    snapshot: Snapshot

    @property
    def fingerprint(self) -> str:
        return compare.fingerprint(compare.contents(self.snapshot.state))


class Migration(NamedTuple):
    overwrites: list[tuple[End, End]]  # each a source, and the other state that it would replace
    erases: list[End]  # a first migration empties every local state, copied or not


def _source(call: Call) -> Backend | None:
    """The recorded backend that `init` would copy from. None means the local files."""
    return None if call.invocation.enabled("-reconfigure") else backend.recorded(call)


def intended(call: Call) -> Backend | None:
    """The backend that the configuration and the flags ask for, if that is plain to see."""
    if not (block := config.setting(call, "backend", "cloud")):
        return Backend("local", {})
    try:
        settings: dict[str, Any] = json.loads(block.source) if block.source.startswith("{") else {}
        if not settings:
            (parsed,), _ = syntax.read_hcl(block.source)
            nested = {inner.kind: _constants(inner) for inner in parsed.blocks}
            settings = _constants(parsed) | nested
        for value in call.repeatable().invocation.values("-backend-config"):
            settings |= given(call, value)
    except (ValueError, TypeError, RecursionError, ShimError):
        return None
    return Backend(block.labels[0] if block.labels else block.kind, settings)


def given(call: Call, value: str) -> dict[str, object]:
    """The settings in one -backend-config, which has a pair or names a file."""
    name, equals, text = value.partition("=")
    if equals:
        return {name: text}
    text = read_text(call.path(name))
    return dict(json.loads(text)) if name.endswith(".json") else syntax.constants(text)


def in_a_file(settings: dict[str, object]) -> Flag:
    """A -backend-config for these settings. Anyone could read them among a process's arguments."""
    return flag("-backend-config", scratch.save("backend.json", json.dumps(settings).encode()))


def _constants(block: syntax.Block) -> dict[str, object]:
    return syntax.constants("\n".join(f"{n} = {v.source}" for n, v in block.attributes.items()))


def may_move(call: Call) -> bool:
    """A quick look, with no call. It says no only where nothing can be copied to another place."""
    old = _anchored(call, _source(call) or Backend("local", {}))
    if old.type == "local" and not _local_ends(call, old):
        return False
    new = intended(call)
    return not new or places.digest(call, _anchored(call, new)) != places.digest(call, old)


def foreseen(call: Call) -> Migration:
    """What `init` would overwrite and erase, were it to copy."""
    return _foreseen(call._replace(stdin="", holds_errors=False, show=None, watchers=()))


@functools.cache  # the refusal and the backup ask in turn
def _foreseen(call: Call) -> Migration:
    old = _anchored(call, _source(call) or Backend("local", {}))
    private = _initialised(call)
    new = _anchored(call, backend.in_use(private))
    if places.digest(call, new) == places.digest(call, old):
        return Migration([], [])
    (there, several), (here, _) = _ends(call, private, new), _ends(call, private, old)
    # A backend with one state gets the selected workspace, and no other.
    routes = {name: name for name in here} if several else {call.workspace: "default"}
    if len(here) == len(there) == 1 and "cloud" in (old.type, new.type):
        routes = dict(zip(here, there, strict=True))  # there the one workspace has its own name
    pairs = [(here[a], there[b]) for a, b in routes.items() if a in here and b in there]
    different = [(old, new) for old, new in pairs if old.fingerprint != new.fingerprint]
    return Migration(different, [] if _source(call) else list(here.values()))


def holds_all(call: Call, states: list[State]) -> bool:
    """Whether each of these states is now that of a workspace in the directory's backend."""
    ends = _ends(call, call, _anchored(call, backend.in_use(call)))[0].values() if states else ()
    return all(any(compare.same_objects(old, e.snapshot.state) for e in ends) for old in states)


def _anchored(call: Call, found: Backend) -> Backend:
    if found.type != "local":
        return found
    defaults = {"path": backend.STATE, "workspace_dir": backend.WORKSPACES}
    return Backend("local", {k: call.path(found.config.get(k) or v) for k, v in defaults.items()})


def _local_ends(call: Call, where: Backend) -> dict[str, Store]:
    folder = where.config["workspace_dir"]
    paths = {n: os.path.join(folder, n, backend.STATE) for n in backend.local_workspaces(folder)}
    paths["default"] = where.config["path"]
    used = (name for name, path in paths.items() if os.path.isfile(path) and os.path.getsize(path))
    return {name: stores.FileStore(call.in_workspace(name), paths[name]) for name in used}


def _ends(call: Call, private: Call, where: Backend) -> tuple[dict[str, End], bool]:
    """The states that hold something, by workspace, and whether there can be more than one."""
    if where.type == "local" and not stores.encrypted(call):
        found, several = _local_ends(call, where), True
    else:
        names = stores.workspaces(private := backend.switched(private, where))
        calls = {name: private.in_workspace(name) for name in names or ["default"]}
        found = {name: stores.BackendStore(own, where.type) for name, own in calls.items()}
        several = names is not None
    ends = {name: End(store, store.read()) for name, store in found.items()}
    return {n: e for n, e in ends.items() if e.fingerprint != compare.fingerprint({})}, several


def _initialised(call: Call) -> Call:
    """A directory that has the new backend, and what OpenTofu needs to evaluate its settings."""
    inner = [config.setting(call, "backend", "cloud"), config.setting(call, "encryption")]
    texts = [syntax.as_file(block, "terraform") for block in inner if block]
    if call.binary.has(VARIABLES_IN_BACKEND):
        root = config.root(call, "variable|locals")
        texts += map(syntax.as_file, [*root.all("variable"), *root.all("locals")])
    if not inner[0]:
        texts.append('terraform {\n  backend "local" {}\n}\n')

    def absolute(each: Flag, value: str) -> str:
        return call.path(value) if each.name != "-var" and value and "=" not in value else value

    flags = call.repeatable().invocation.only("-backend-config", *VARIABLE_FLAGS)
    return attached(call, texts, Invocation(flags=flags).with_values(absolute).flags)


def in_private(call: Call, folder: str, command: str, flags: tuple[Flag, ...] = ()) -> Call:
    """A call of the same release in a private directory, with a data directory of its own."""
    variables = {"TF_DATA_DIR": ".terraform", "TF_WORKSPACE": ""}
    variables |= dict.fromkeys(_PINS, call.binary.version)
    # The launcher of an old release keeps a full log there, and leaves it behind after a kill.
    if call.binary.lacks(HEARS_INTERRUPTS_ITSELF):
        temporary = os.path.dirname(scratch.path("log"))
        variables |= {"TMPDIR": temporary} if len(temporary) <= _ROOM_FOR_SOCKETS else {}
    # The flags stay with the call, so that those from TF_CLI_ARGS go back into the environment.
    invocation = Invocation((f"-chdir={folder}",), command, flags)
    return Call(call.binary, call.settings, invocation, variables=tuple(variables.items()))


def attached(
    call: Call, texts: list[str], flags: tuple[Flag, ...] = (), hidden: tuple[str, ...] = ()
) -> Call:
    """Record a backend in a private directory that has these configuration files and no other.

    It sees the rest of the user's files, but for those whose names end in `hidden`.
    """
    os.mkdir(folder := scratch.path("configuration"))
    for number, text in enumerate(texts):
        name = f"{number}.tf.json" if text.startswith("{") else f"{number}.tf"
        files.publish(os.path.join(folder, name), text.encode(), durable=False)
    # Variable files and certificates are found by their relative paths.
    for entry in os.scandir(call.directory) if sys.platform != "win32" else ():
        own = entry.name.startswith((".terraform", backend.STATE))
        if not (own or entry.name.endswith(config.SUFFIXES + hidden)):
            with suppress(OSError):
                os.symlink(entry.path, os.path.join(folder, entry.name))
    there = in_private(call, folder, "init", flags)
    # With no providers to be found it fails, offline, once it has recorded the backend.
    nowhere = f"-plugin-dir={files.private_directory(scratch.path('none'))}"
    result = ask(there, "init", "-input=false", nowhere, *there.invocation.arguments)
    if not backend.recorded(there):
        raise failure("init", result)
    return there
