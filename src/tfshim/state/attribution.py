"""Whether what changed in a state is what a command named.

A backup is taken outside the command's own lock, so a rival's write may lie in between.
"""

import re
from collections.abc import Iterable, Sequence

from tfshim.invocation import address
from tfshim.state import compare
from tfshim.state.document import State


def selected(scopes: Iterable[str], names: Iterable[str], anywhere: bool = False) -> set[str]:
    """The names that these addresses select. With `anywhere`, as in 0.11: in any module."""
    wanted = {str(address.parse(scope) or compare.modern(scope)) for scope in scopes}

    def is_selected(name: str) -> bool:
        name = name.partition(" (")[0]
        wholes = [name[: boundary.start()] for boundary in re.finditer(r"[.\[]", name)]
        return not wanted.isdisjoint([name, name + "[0]", *wholes])

    return {n for n in names if is_selected(n) or (anywhere and is_selected(_without_modules(n)))}


def explains(action: str, names: Sequence[str], before: State, after: State) -> bool:
    gone, came = compare.turnover(before, after)
    may_go: Sequence[str] = names if action in ("state rm", "apply") else []
    may_come: Sequence[str] = []
    if action == "state mv":
        may_go, may_come = names[:1], names[1:]
    elif action == "import" and names:  # a provider may bring in related objects of the same name
        stem = re.escape(re.sub(r"\[.*", "", _without_modules(names[0])).partition(".")[2])
        may_come = [name for name in came if re.search(rf"\.{stem}(-\d+)?(\[|$)", name)]
    legacy = min(before.version, after.version) < 4
    if gone - selected(may_go, gone, legacy) or came - selected(may_come, came, legacy):
        return False
    if compare.upgraded(before, after):  # an upgrade rewrites every object's text
        return True
    old, new = map(compare.contents, compare.unshared(before, after))
    rest = set(map(compare.modern, compare.differences(old, new))) - gone - came
    if action == "state replace-provider":  # a digest starts with the provider, and ends in a hash
        return all(old.get(name, b"")[-32:] == new.get(name, b"")[-32:] for name in rest)
    own = selected(names, rest, legacy)
    # One write that did what was named is the command's, whatever else Terraform tidied in it.
    single = after.serial <= before.serial + 1 and bool(gone or came or own)
    return own == rest or (single and action != "apply")


def _without_modules(name: str) -> str:
    return re.sub(rf"^(module\.[^.\[]+({address.KEY})?\.)+", "", name)
