"""Whether what changed in a state is what a command named.

A backup is taken outside the command's own lock, so a rival's write may lie in between.
"""

import re
from collections.abc import Collection, Sequence

from tfshim.invocation import address
from tfshim.state import compare
from tfshim.state.document import State


def covers(scope: str, name: str) -> bool:
    """Whether an address from a command line selects the object or output with this name."""
    scope, name = str(address.parse(scope) or compare.modern(scope)), name.partition(" (")[0]
    return scope in (name, name + "[0]") or name.startswith((scope + "[", scope + "."))


def explains(action: str, names: Sequence[str], before: State, after: State) -> bool:
    def named(scopes: Sequence[str], found: Collection[str]) -> list[bool]:
        if min(before.version, after.version) < 4:  # 0.11 also matches inside child modules
            return [
                any(covers(s, n) or covers(s, _without_modules(n)) for s in scopes) for n in found
            ]
        return [any(covers(scope, name) for scope in scopes) for name in found]

    gone, came = compare.turnover(before, after)
    if action == "import":  # a provider may bring in related objects, under the same name
        stem = re.sub(r"\[.*", "", _without_modules(names[0])).partition(".")[2] if names else ""
        related = [n for n in came if re.search(rf"\.{re.escape(stem)}(-\d+)?(\[|$)", n)]
        may_go, may_come = [], [*names, *related]
    else:
        may_go = list(names[:1] if action == "state mv" else names if action == "state rm" else [])
        may_come = list(names[1:] if action == "state mv" else [])
    if action in ("apply", "destroy"):  # here the names are what it forgot
        may_go = list(names)
    if not all([*named(may_go, gone), *named(may_come, came)]):
        return False
    if compare.upgraded(before, after):  # that rewrites everything
        return True
    old, new = compare.contents(before), compare.contents(after)
    rest = [n for n in compare.differences(old, new) if compare.modern(n) not in gone | came]
    if action == "state replace-provider":
        return all(old.get(name, b"")[-32:] == new.get(name, b"")[-32:] for name in rest)
    own = named(names, list(map(compare.modern, rest)))
    # One write that did what was named is the command's, whatever else Terraform tidied in it.
    single = after.serial <= before.serial + 1 and bool(gone or came or any(own))
    return all(own) or (single and action not in ("apply", "destroy"))


def _without_modules(name: str) -> str:
    return re.sub(rf"^(module\.[^.\[]+({address.KEY})?\.)+", "", name)
