"""Before 1.3, `import` fails on other resources whose provider has been upgraded."""

import os

from tfshim import notes
from tfshim.fixes import Fix, Run
from tfshim.invocation import address
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result, hide

ID = "import-stale-state"


def _undecodable(result: Result) -> list[address.Address]:
    return diagnostics.addresses(result, r"Instance (.+?) data could not be decoded from the state")


def recover(call: Call, run: Run) -> Result:
    first = result = run(call := call.repeatable()._replace(hold_errors=True))
    if not _undecodable(first):
        return first
    from tfshim.state import upgrade

    call = upgrade.sparing_the_input(call)
    done: list[address.Address] = []
    try:
        # Each error names only the first layer of instances that something refers to.
        while stale := [place for place in _undecodable(result) if place not in done]:
            upgrade.upgrade(call, ID, stale)
            done += stale
            result = run(call._replace(show=hide, stdin=os.devnull))
    finally:
        if done:
            names = notes.listed(done)
            notes.note(ID, f"upgraded {names} to the provider's schema, and imported again")
    shown = set(first.stdout.splitlines())
    lines = result.stdout.splitlines(keepends=True)
    notes.write(notes.STDOUT, b"".join(n for n in lines if not n.strip() or n[:-1] not in shown))
    return result


FIX = Fix(
    id=ID,
    summary="Upgrades the stale instances that make `import` fail, and imports again.",
    report="https://github.com/hashicorp/terraform/commit/e97ae28441",
    versions={"terraform": ">=0.12,<1.3"},
    commands=("import",),
    recover=recover,
)
