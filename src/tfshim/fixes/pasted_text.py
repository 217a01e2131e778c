"""Text from a web page, a chat or a CRLF script holds characters that only look right.

Free text (a variable's value, a backend setting, an import id) is never touched.
"""

import os
import re

from tfshim import prescan
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Rewrite, on
from tfshim.invocation import damage
from tfshim.invocation.parse import (
    DIRECTORY_FLAGS,
    INPUT_FLAGS,
    OUTPUT_FLAGS,
    SECRET_FLAGS,
    SWITCHES,
    VALUE_FLAGS,
    Invocation,
)

_DASHES = "‐‑‒–—―−"
_SPACES = "\u00a0\u202f\u2007\u2009"
_PATH_FLAGS = (*INPUT_FLAGS, *OUTPUT_FLAGS, *DIRECTORY_FLAGS)
_PATH_COMMANDS = ("init", "plan", "apply", "destroy", "show", "fmt", "validate", "state push")


def _as_flag(word: str) -> str | None:
    """`word` with plain dashes in its name, if that makes it a flag that Terraform has."""
    head = re.split(f"[=\r{_SPACES}]", word)[0]
    plain = re.sub(f"[{_DASHES}]", "-", head)
    if plain.startswith("-") and (name := "-" + plain.lstrip("-")) in VALUE_FLAGS | SWITCHES:
        return word if plain == head else name + word[len(head) :]
    return None


def _value(call: Call, name: str, value: str) -> list[str]:
    """A flag's value or an operand, and any further arguments that are stuck to it."""
    if name in SECRET_FLAGS and ("=" in value or name == "-var"):
        return [value]
    if name in _PATH_FLAGS and os.path.exists(call.path(value)):
        return [value]
    head, *rest = re.split(f"[{_SPACES}]+", value, maxsplit=1)
    more = "".join(rest)
    if rest and head and not damage.is_open(head):
        whole = name not in _PATH_FLAGS or os.path.exists(call.path(head))
        if whole or not more or _as_flag(more):
            return [head, more] if more else [head]
    return [value.removesuffix("\r") or value]


def _mend(call: Call, word: str) -> list[str]:
    """What `word` should have been, after the arguments that `call` has so far."""
    so_far = call.invocation
    last = so_far.flags[-1] if so_far.flags and not so_far.tail else None
    if last and last.value is None and last.name in VALUE_FLAGS:
        return _value(call, last.name, word)
    flag = _as_flag(word.lstrip(_SPACES))
    if flag and not so_far.tail and not os.path.exists(call.path(word)):
        head, equals, value = flag.partition("=")
        if not equals or any(space in head for space in _SPACES):
            return _value(call, "", flag)
        first, *more = _value(call, "-" + head.lstrip("-"), value)
        return [f"{head}={first}", *more]
    if so_far.command == "import" and so_far.operands:
        return [word]
    return _value(call, "-plan" if so_far.command in _PATH_COMMANDS else "", word)


def rewrite(call: Call) -> Rewrite | None:
    args: list[str] = []
    so_far, waiting = Invocation(), call.typed[::-1]
    while waiting:
        word = waiting.pop()
        if re.search(f"[\r{_DASHES}{_SPACES}]", word):
            word, *more = _mend(call.with_invocation(so_far), word)
            waiting += more
        args.append(word)
        so_far = so_far.then(word)
    said = []
    if args != call.typed:
        said.append("replaced typographic dashes, non-breaking spaces or a carriage return")
    if args and args[-1].endswith("\r"):
        # Alone, it is the end of `\` and CRLF: the flags on the next line, -target too, are lost.
        said.append("the last argument ends in a carriage return; save the script with LF endings")
    return Rewrite(call.with_invocation(call.with_typed(args)), "; ".join(said)) if said else None


FIX = Fix(
    id="pasted-text",
    kind=ARGUMENTS,
    summary="Mends typographic dashes, non-breaking spaces and a trailing carriage return.",
    versions=EVERY_RELEASE,
    commands=on(prescan.ANY_COMMAND, only_with=(prescan.DAMAGED,)),
    rewrite=rewrite,
)
