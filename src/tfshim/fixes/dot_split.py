"""PowerShell splits an unquoted `-flag=a.b` at its first dot, into `-flag=a` and `.b`."""

import os
import re

from tfshim import notes, prescan
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation import damage
from tfshim.invocation.parse import (
    ADDRESS_FLAGS,
    DIRECTORY_FLAGS,
    INPUT_FLAGS,
    VALUE_FLAGS,
    Invocation,
)
from tfshim.plans import planfile

_FIRST_HALF = r"(-[a-z][a-z-]*)=([^.]*)"
# No valid value of these has a dot.
_UNDOTTED = ("-platform", "-lockfile", "-type", "-module-depth", "-parallelism", "-run-parallelism")
# These fail without a name, so a last word that starts with a dot is that name.
_NEEDING_A_NAME = r"providers mirror|state push|force-unlock|(workspace|env) (new|select|delete)"


def _belongs(call: Call, name: str, value: str, fragment: str) -> bool:
    """Whether `fragment` is the rest of the value, and cannot be an operand."""
    if name == "-chdir":  # no command starts with a dot
        return True
    if name in ADDRESS_FLAGS:
        whole = value + fragment
        return not os.path.exists(call.path(fragment)) and bool(
            damage.shapes(whole) or damage.is_open(whole)
        )
    place = call.path(fragment)
    if name == "-lock-timeout":
        return bool(re.fullmatch(r"(\d+[a-z]+)*\d*\.\d+([a-z]+\d*)+", value + fragment))
    if planfile.is_plan(place) or name in _UNDOTTED:
        return False
    if not value:
        return name in DIRECTORY_FLAGS or not os.path.isdir(place)
    if os.path.isdir(place) or (re.match(r"\.\.?[/\\]", fragment) and value[-1] not in "/\\"):
        return False
    if name in INPUT_FLAGS and os.path.exists(call.path(value + fragment)):
        return True
    # A plan that is missing must stay an error, and not become an apply of something else.
    maybe_a_plan = call.invocation.command == "apply" and "plan" in fragment.lower()
    stands = name in INPUT_FLAGS and os.path.isfile(call.path(value))
    return not (os.path.exists(place) or maybe_a_plan or stands)


def rewrite(call: Call) -> Rewrite | None:
    args: list[str] = []
    names = []
    earlier = so_far = Invocation()
    for position, word in enumerate(typed := call.typed, 1):
        last = (
            so_far.flags[-1].words if so_far.flags else so_far.options[-1:] * (not so_far.command)
        )
        halved = len(last) == 1 and not so_far.tail and re.fullmatch(_FIRST_HALF, last[0])
        if (
            halved
            and word.startswith(".")
            and not (position == len(typed) and re.fullmatch(_NEEDING_A_NAME, so_far.command))
            and halved[1] in VALUE_FLAGS | {"-chdir"}
            and _belongs(call.with_invocation(so_far), halved[1], halved[2], word)
        ):
            word, so_far = args.pop() + word, earlier
            names.append(halved[1])
        args.append(word)
        earlier, so_far = so_far, so_far.then(word)
    said = notes.listed(dict.fromkeys(names))
    return rewritten(call, call.with_typed(args), f"joined {said}, which the shell split at a dot")


FIX = Fix(
    id="dot-split",
    kind=ARGUMENTS,
    summary="Joins a flag's value that PowerShell split at its first dot.",
    report="https://github.com/hashicorp/terraform/issues/34125",
    versions=EVERY_RELEASE,
    commands=on(prescan.ANY_COMMAND, only_with=(prescan.DAMAGED,)),
    rewrite=rewrite,
)
