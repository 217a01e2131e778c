"""A mistyped TF_WORKSPACE or backend key gives a new, empty state, and a second copy of everything.

A new environment looks just the same, so this is only a note.
"""

import os

from tfshim import cache, notes
from tfshim.errors import ShimError
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, Run, on
from tfshim.libraries import zlib
from tfshim.state import compare, stores

ID = "new-state"
MAX_REMEMBERED = 100
_FILE, _WORKSPACES = "terraform.tfstate", "terraform.tfstate.d"
# A checksum of the backend's settings, the workspace, and whether that has a local file.
Place = tuple[int, str, bool]


def _local_path(call: Call, workspace: str) -> str:
    return call.path(*(() if workspace == "default" else (_WORKSPACES, workspace)), _FILE)


def _local_file(call: Call, workspace: str) -> bool:
    return (cache.file_signature(_local_path(call, workspace)) or (0, 0, 0))[2] > 0


def _place(call: Call) -> Place:
    """This is on the way of every plan, so it parses nothing."""
    checksum = 0
    if os.path.isfile(record := os.path.join(call.data_directory, _FILE)):
        with open(record, "rb") as file:
            checksum = zlib.crc32(file.read().partition(b'"backend"')[2])
    return checksum, call.workspace, _local_file(call, call.workspace)


def _key(call: Call) -> str:
    return f"the states of\0{call.directory}"


def _known(call: Call) -> list[Place]:
    """Those where this directory has had objects."""
    known = cache.recall(call.settings.cache_directory(), _key(call))
    return known if isinstance(known, list) else []


def _remember(call: Call, known: list[Place]) -> None:
    if (place := _place(call)) not in known:
        places = [*known[-MAX_REMEMBERED:], place]
        cache.remember(call.settings.cache_directory(), _key(call), cache.Inputs(), places)


def _is_new(call: Call) -> bool:
    """A backend may store an empty state as soon as a workspace is named."""
    try:
        state = stores.source(call).read().state
    except ShimError:
        return False
    return state.serial <= 1 and not compare.objects(state)


def _doubt(call: Call, known: list[Place]) -> str:
    checksum, workspace, has_a_file = place = _place(call)
    if has_a_file or place in known:
        return ""
    folders = ("default", *cache.listing(call.path(_WORKSPACES), ("",)))
    others = known + [(checksum, name, True) for name in folders if _local_file(call, name)]
    selected = workspace != "default" and not call.getenv("TF_WORKSPACE")
    if not others or (selected and any(other[0] == checksum for other in others)):
        return ""  # `workspace new` asks for just this
    if not _is_new(call):
        return ""
    if (checksum, workspace, True) in known and os.path.isfile(
        path := _local_path(call, workspace)
    ):
        return f"{path} has 0 bytes, though it had objects, so everything is created again."
    names = [name for _, name, _ in others if name != workspace]
    before = f"in the workspace {notes.listed(names)}" if names else "in another place"
    return (
        f"the state of the workspace {workspace} is new, and this directory had one before, "
        f"{before}. Unless this is a new environment, check TF_WORKSPACE and the backend."
    )


def wrap(call: Call, run: Run) -> Result:
    known = _known(call)
    if call.invocation.command == "init":  # afterwards nothing tells where the state was
        if (place := _place(call))[0] and place not in known and not _is_new(call):
            _remember(call, known)
        return run(call)
    doubt = _doubt(call, known)
    if doubt and call.invocation.command == "apply":  # before anybody is asked to agree
        notes.note(ID, doubt)
        doubt = ""
    result = run(call)
    if b"Refreshing state" in result.stdout or b"Creation complete" in result.stdout:
        _remember(call, known)
    return result.with_note(ID, doubt) if doubt else result


FIX = Fix(
    id=ID,
    kind=HINTS,
    summary="Says when the state is new in a directory that had one before.",
    report="https://github.com/hashicorp/terraform/issues/32830",
    versions=EVERY_RELEASE,
    commands=on("plan", "apply") | on("init", only_with=("-reconfigure",)),
    when=lambda call: not call.invocation.only("-state"),
    wrap=wrap,
)
