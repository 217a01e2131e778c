"""A line of moves with `*` in its source, and `$1`, `$2` and so on in its destination."""

import re
from collections.abc import Iterable

from tfshim.invocation import address
from tfshim.invocation.address import Address
from tfshim.state.move import Move

MOST_STARS = 6
_MODULES = rf"(?:module\.[^.\[]+(?:\[(?:{address.QUOTED}|[^\]]*)\])?\.)*"
_REFERENCE = r"\$(?:(\d)|\{(\d)\})"


def expanded(source: str, destination: str, stored: Iterable[Address], origin: str) -> list[Move]:
    """`*` is a part of one name or key. Alone after a module's path, it is all that is there."""
    failure = Move(Address(), Address(), origin).error
    stars, numbers = source.count("*"), ["".join(n) for n in re.findall(_REFERENCE, destination)]
    if stars > MOST_STARS:
        raise failure(f"the source has more than {MOST_STARS} of *. Split the line.")
    if wrong := [number for number in numbers if not 1 <= int(number) <= stars]:
        raise failure(f"the source has no * for ${wrong[0]}. Correct one of them.")
    takes_all = bool(re.fullmatch(rf"{_MODULES}\*", source))
    pattern = re.compile(_pattern(source, takes_all) + r"(?P<rest>$|[.\[].*)")
    depth = len(re.findall(r"(?:^|\.)module\.", re.sub(address.QUOTED, "", source)))
    moves = []
    for place in stored:
        if not (found := pattern.fullmatch(text := str(place))):
            continue
        whole = address.parse(text[: found.start("rest")])
        if not (takes_all or (whole and len(whole.module) == depth)):
            continue  # `*.*` names resources, and must not take `module.m` for one
        parts = found.groups()
        new = re.sub(_REFERENCE, lambda n: parts[int(n[1] or n[2]) - 1], destination)  # noqa: B023
        if not (target := address.parse(new + found["rest"])):
            raise failure(f"for {place} the destination is not an address. Correct it.")
        moves.append(Move(place, target, origin))
    if not moves:
        raise failure(f"nothing in the state matches {source}. See `terraform state list`.")
    return moves


def _pattern(source: str, takes_all: bool) -> str:
    def part(found: re.Match[str]) -> str:
        if takes_all and found.end() == len(source):
            return "(.+)"
        text = found[0]
        star = r'((?:[^"\\]|\\.)*)' if text.startswith('["') else r"([\w-]*)"
        return (
            rf"\[({address.QUOTED}|\d+)\]"
            if text == "[*]"
            else star.join(map(re.escape, text.split("*")))
        )

    return re.sub(rf"\[(?:{address.QUOTED}|[^\]]*)\]|[^.\[]+|.", part, source)
