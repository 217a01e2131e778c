"""Before 1.3, `import` fails on other resources whose provider has been upgraded."""

import os
import re

from tfshim import notes, scratch
from tfshim.errors import ShimError
from tfshim.fixes import Fix, Run
from tfshim.invocation import address
from tfshim.invocation.parse import flag
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result, hide

ID = "import-stale-state"


def _undecodable(result: Result) -> list[address.Address]:
    """The instances that the errors name, if there is no error of another kind."""
    if result.status != 1 or result.interrupted:
        return []
    named = [
        re.search(r"Instance (.+?) data could not be decoded from the state", error.detail)
        for error in diagnostics.errors(result.stderr)
    ]
    parsed = [address.parse(found[1]) if found else None for found in named]
    return list(dict.fromkeys(filter(None, parsed))) if all(parsed) else []


def recover(call: Call, run: Run) -> Result:
    first = result = run(call := call._replace(hold_errors=True))
    if not _undecodable(first):
        return first
    call = _sparing_the_input(call)
    done: list[address.Address] = []
    try:
        # Each error names only the first layer of instances that something refers to.
        while stale := [place for place in _undecodable(result) if place not in done]:
            _upgrade(call, stale)
            done += stale
            result = run(call._replace(show=hide, stdin=os.devnull))
    finally:
        if done:
            names = notes.listed(list(map(str, done)))
            notes.note(ID, f"upgraded {names} to the provider's schema, and imported again")
    shown = set(first.stdout.splitlines())
    lines = result.stdout.splitlines(keepends=True)
    notes.write(notes.STDOUT, b"".join(n for n in lines if not n.strip() or n[:-1] not in shown))
    return result


def _sparing_the_input(call: Call) -> Call:
    """With `-state=a -state-out=b`, `a` must not change, so work on a copy of it."""
    from tfshim.state import stores

    store = stores.source(call)
    if store == stores.destination(call):
        return call
    copy = scratch.save("terraform.tfstate", store.read().data)
    return call.instead(call.invocation.without("-state").adding(flag("-state", copy)))


def _upgrade(call: Call, stale: list[address.Address]) -> None:
    from tfshim.state import stores, transaction, upgrade

    store = stores.source(call)
    if not transaction.change(store, ID, lambda state: upgrade.upgraded(store, state, stale)):
        raise ShimError("a plan did not upgrade these instances. Run `terraform apply` first.")


FIX = Fix(
    id=ID,
    summary="Upgrades the stale instances that make `import` fail, and imports again.",
    report="https://github.com/hashicorp/terraform/commit/e97ae28441",
    versions={"terraform": ">=0.12,<1.3"},
    commands=("import",),
    recover=recover,
)
