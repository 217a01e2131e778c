"""Every failure to lock reads "Error acquiring the state lock", and its "Lock Info" can mislead.

On pg, cloud and remote, and on http before 1.15, that is the caller's own information and not the
holder's. On http, `force-unlock` sends no id, so a server that checks it keeps the lock.
"""

from tfshim import prescan
from tfshim.capabilities import UNLOCKS_HTTP_BY_ID
from tfshim.configuration import backend
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, for_pasting, on
from tfshim.output import lock_errors

_ID = r"([\w:./-]+)"
_IN_THE_MESSAGE = rf'(?:already locked: ID=|\(lock ID: "){_ID}'
# These backends read "Lock Info" from the lock itself.
_TELLING = ("s3", "gcs", "azurerm", "consul", "kubernetes", "oss", "cos", "oci", "etcdv3", "swift")
_DYING_WITH_THE_RUN = ("local", "pg")
_WAIT = "another run holds the lock; wait for it with -lock-timeout=5m."
_IF_DEAD = "If that run is surely dead, check for objects that it made and did not record, then"
_NO_ID = "sends no id to an http backend, so a server that checks the id keeps the lock"


def holder(call: Call, result: Result) -> str:
    telling = backend.in_use(call).type in _TELLING
    found = result.search(rf"Lock Info: ID: {_ID} Path:" if telling else _IN_THE_MESSAGE)
    return found[1] if found else ""


def advice(call: Call, result: Result) -> str | None:
    cause, kind = lock_errors.cause(result), backend.in_use(call).type
    if cause == lock_errors.DENIED:
        return "access to the lock was denied. Check the credentials, and that they may write."
    if cause != lock_errors.HELD:
        return None
    if kind in _DYING_WITH_THE_RUN:
        return f"{_WAIT} The lock ends with that run's process."
    if not (lock := holder(call, result)):
        return f"{_WAIT} The backend did not say which run."
    said = f"{_WAIT} {_IF_DEAD} run `{for_pasting(call, 'force-unlock', lock)}`."
    if _sends_no_id(call):
        return f"{said} That command {_NO_ID}. Release it on the server then."
    return said


def _sends_no_id(call: Call) -> bool:
    return backend.in_use(call).type == "http" and not call.binary.has(UNLOCKS_HTTP_BY_ID)


def explain(call: Call, result: Result) -> str | None:
    if result.search("Failed to unlock state: Unexpected HTTP response") and _sends_no_id(call):
        return f"`force-unlock` {_NO_ID}. Release it on the server."
    return advice(call, result) if lock_errors.cause(result) else None


FIX = Fix(
    id="held-lock",
    kind=HINTS,
    summary="Tells a held lock from denied access, and gives the holder's id where it is known.",
    report="https://github.com/hashicorp/terraform/issues/38144",
    versions=EVERY_RELEASE,
    commands=on("init", "plan", "force-unlock", *prescan.WRITING),
    explain=explain,
    only_on_failure=True,
)
