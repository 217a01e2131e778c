"""Moves as text: one `SOURCE DESTINATION` a line. And as `moved` blocks."""

import re

from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.damage import unwrapped
from tfshim.state.move import EMPTY, Move, Routes

MAX_LINE = 10_000
_WORD = rf'(?:{address.QUOTED}|[^\s"#/])++'
_LINE = rf"\s*(?:({_WORD})\s+(?:->\s+)?({_WORD})\s*)?(?:(?:#|//).*)?"


def read(text: str, name: str) -> list[Move]:
    moves = []
    pattern = re.compile(_LINE)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        origin = f"{name}, line {number}"
        found = pattern.fullmatch(line) if len(line) <= MAX_LINE else None
        if not found:
            raise ShimError(
                f"{origin}: expected SOURCE DESTINATION. Correct it, or put # in front."
            )
        if found[1]:
            source, destination = (address.parse(unwrapped(w) or w) for w in found.groups())
            if not (source and destination):
                raise ShimError(
                    f"{origin}: the {'destination' if source else 'source'} is not an address. "
                    'Write it like module.app.aws_instance.web["blue"].'
                )
            moves.append(Move(source, destination, origin))
    return moves


def blocks(routes: Routes) -> str:
    if reused := next((new for new in routes.values() if new in routes), None):
        raise ShimError(
            f"{reused} is both left and taken, which `moved` blocks cannot say. Use --apply."
        )
    return "\n".join(
        f"moved {{\n  from = {old}\n  to   = {new}\n}}\n"
        for old, new in routes.items()
        if old.key != EMPTY and old.mode == "managed"
    )
