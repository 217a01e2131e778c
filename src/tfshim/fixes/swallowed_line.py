"""Azure Pipelines' tasks turn `r[\\"key\\"]` into `r[\\key"]`, and add the rest of the line."""

import re

from tfshim import prescan
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Rewrite, on, rewritten, var_quotes
from tfshim.invocation import damage
from tfshim.invocation.parse import ADDRESS_FLAGS, parse

_TAKING_ADDRESSES = (
    "import",
    "taint",
    "untaint",
    "state mv",
    "state rm",
    "state show",
    "state list",
)


def _is_half_undone(call: Call, args: list[str]) -> bool:
    """Whether the last of these is an address or a list with that mark, and so no free text."""
    so_far = parse(args)
    if not re.search(r'[\[{]\\[^"]+"', args[-1]):
        return False
    if so_far.tail:
        is_an_id = so_far.command == "import" and len(so_far.operands) > 1
        return (
            so_far.command in _TAKING_ADDRESSES and not is_an_id and bool(damage.shapes(args[-1]))
        )
    name, value = (
        (so_far.flags[-1].name, so_far.flags[-1].value or "") if so_far.flags else ("", "")
    )
    if name == "-var":
        return bool(var_quotes.reading(call, value))
    return name in ADDRESS_FLAGS and bool(damage.shapes(value))


def rewrite(call: Call) -> Rewrite | None:
    args = call.typed
    for at, word in enumerate(args):
        first, *rest = re.findall(r"(?:\[[^\]]*\]|\{[^}]*\}|\S)+", word) or [""]
        if rest and _is_half_undone(call, [*args[:at], first]):
            if parse([*args[:at], first]).operands and call.invocation.command == "import":
                rest = [word.removeprefix(first).strip()]  # an id can have blanks
            whole = call.with_typed([*args[:at], first, *rest, *args[at + 1 :]])
            return rewritten(call, whole, "split the arguments that an escaped quote ran together")
    return None


FIX = Fix(
    id="swallowed-line",
    kind=ARGUMENTS,
    summary="Splits the arguments that a CI task ran together after an escaped quote.",
    report="https://github.com/microsoft/azure-pipelines-terraform/issues/132",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on(
        *_TAKING_ADDRESSES, "plan", "apply", "destroy", "refresh", only_with=(prescan.DAMAGED,)
    ),
    rewrite=rewrite,
)
