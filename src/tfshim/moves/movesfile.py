"""Moves as text: one `SOURCE DESTINATION` a line."""

import re

from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.invocation.damage import unwrapped
from tfshim.moves import wildcards
from tfshim.state.document import ABSENT, State
from tfshim.state.move import Move

MAX_LINE = 10_000
_WORD = rf'(?:{address.QUOTED}|[^\s"#/])++'
_LINE = rf"\s*(?:({_WORD})\s+(?:->\s+)?({_WORD})\s*)?(?:(?:#|//).*)?"


def read(text: str, name: str, state: State = ABSENT) -> list[Move]:
    """Wildcards match the objects of `state` that no earlier line has named."""
    moves: list[Move] = []
    pattern = re.compile(_LINE)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        origin = f"{name}, line {number}"
        found = pattern.fullmatch(line) if len(line) <= MAX_LINE else None
        if not found:
            raise ShimError(
                f"{origin}: expected SOURCE DESTINATION. Correct it, or put # in front."
            )
        words = [unwrapped(word) or word for word in found.groups() if word]
        if words and _is_a_pattern(words, state):
            moves += wildcards.expanded(words[0], words[1], _unnamed(state, moves), origin)
        elif words:
            source, destination = map(address.parse, words)
            if not (source and destination):
                raise ShimError(
                    f"{origin}: the {'destination' if source else 'source'} is not an address. "
                    'Write it like module.app.aws_instance.web["blue"].'
                )
            moves.append(Move(source, destination, origin))
    return moves


def _is_a_pattern(words: list[str], state: State) -> bool:
    """A key can hold a real `*`, as that of a wildcard domain does."""
    exact = address.parse(words[0]) if "*" in words[0] else None
    return "*" in words[0] and not any(place == exact for place, _ in state.objects())


def _unnamed(state: State, moves: list[Move]) -> list[Address]:
    named = {move.source for move in moves}
    return [
        place
        for place in dict.fromkeys(place for place, _ in state.objects())
        if named.isdisjoint(
            (
                place,
                place.resource,
                *(Address(place.module[: n + 1]) for n in range(len(place.module))),
            )
        )
    ]
