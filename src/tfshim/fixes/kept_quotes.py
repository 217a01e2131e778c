"""cmd.exe passes single quotes on as part of an argument, and most shells do so with curly ones."""

import os
import re

from tfshim import prescan
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation import address, damage
from tfshim.invocation.parse import (
    INPUT_FLAGS,
    OUTPUT_FLAGS,
    SECRET_FLAGS,
    SWITCHES,
    VALUE_FLAGS,
    Flag,
    parse,
)


def _bare_path(call: Call, text: str, is_written: bool = False) -> str:
    inner = damage.unwrapped(text)
    if not inner or os.path.exists(call.path(text)):
        return text
    return inner if is_written or os.path.exists(call.path(inner)) else text


def _bare_value(call: Call, flag: Flag, value: str) -> str:
    inner = damage.unwrapped(value) or ""
    if flag.name in SECRET_FLAGS and re.match(address.NAME + "=", inner):
        return inner  # no name starts with a quote
    if flag.name in (*INPUT_FLAGS, *OUTPUT_FLAGS, "-plugin-dir", "-config"):
        return _bare_path(call, value, is_written=flag.name in OUTPUT_FLAGS)
    return value


def rewrite(call: Call) -> Rewrite | None:
    args = call.typed
    while tail := parse(args).tail:  # a whole flag in quotes ends the flags too early
        inner = damage.unwrapped(tail[0]) or ""
        if inner.partition("=")[0] not in VALUE_FLAGS | SWITCHES:
            break
        args[-len(tail)] = inner
    for at, option in enumerate(parse(args).options):
        inner = damage.unwrapped(option.removeprefix("-chdir=")) or ""
        if os.path.isdir(inner) and not os.path.exists(option.removeprefix("-chdir=")):
            args[at] = f"-chdir={inner}"
    here = call.with_invocation(call.with_typed(args))
    new = here.invocation.with_values(lambda flag, value: _bare_value(here, flag, value))
    if new.command in ("apply", "show", "state push") and len(new.operands) == 1:
        bare = _bare_path(here, new.operands[0])
        new = new if [bare] == new.operands else new.with_operands(bare)
    return rewritten(call, new, "removed quotes that the shell passed on as part of an argument")


FIX = Fix(
    id="kept-quotes",
    kind=ARGUMENTS,
    summary="Removes the quotes that a shell left around a path or a `name=value`.",
    versions=EVERY_RELEASE,
    commands=on(prescan.ANY_COMMAND, only_with=(prescan.DAMAGED,)),
    rewrite=rewrite,
)
