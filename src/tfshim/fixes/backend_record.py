"""`.terraform/terraform.tfstate` looks like a state, but only records which backend is in use.

A command that is told to write state there replaces the record, and that directory loses its way.
"""

from tfshim import prescan
from tfshim.configuration import backend
from tfshim.errors import Refusal
from tfshim.fixes import EVERY_RELEASE, REFUSALS, Call, Fix, on

ID = "backend-record"
_FLAGS = ("-state", "-state-out", "-backup", "-backup-out")


def refuse(call: Call) -> None:
    for name in _FLAGS:
        if backend.is_record(path := call.path(call.invocation.value(name))):
            raise Refusal(
                ID,
                f"{path} is no state, but the record of a backend, and {name} would overwrite it. "
                "Run `terraform state pull` in its directory, and name the file that you save it "
                "in. Afterwards, send that back with `terraform state push`.",
            )


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Refuses to write state over the file in which `init` recorded a backend.",
    versions=EVERY_RELEASE,
    commands=on(*prescan.WRITING, only_with=_FLAGS),
    refuse=refuse,
)
