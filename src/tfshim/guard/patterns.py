"""Patterns for `allow` and `protect`. Only `*` is special."""

import fnmatch
import functools
import re
from collections.abc import Iterable

from tfshim.invocation.address import KEY


def matching(patterns: Iterable[str], place: str, kind: str) -> str:
    """The first pattern that names this object: by type, address, resource or module."""
    return _first(patterns, [kind, *_names(place)]) if patterns else ""


def without_keys(place: str) -> str:
    return re.sub(KEY, "", place)


def remainder(place: str, scope: str) -> str | None:
    """What follows `scope` in an address that Terraform would count as inside it."""
    if place == scope.removesuffix("[0]"):  # 0.11 gives a sole instance no index
        return ""
    rest = place.removeprefix(scope)
    return rest if place.startswith(scope) and rest[:1] in ("", ".", "[") else None


def is_within(place: str, scopes: Iterable[str]) -> bool:
    return any(remainder(place, scope) is not None for scope in scopes)


def _names(place: str) -> list[str]:
    steps = re.findall(rf"[^.\[]+(?:{KEY})?", place)
    depth = 0
    while steps[depth : depth + 1] == ["module"]:
        depth += 2
    wholes = [".".join(steps[:end]) for end in (*range(2, depth + 1, 2), len(steps))]
    # Also without the last key, without every key, and with the quotes that a shell would strip.
    edits = (rf"{KEY}$", KEY, r'(?<=\[)"|"(?=\])')
    return wholes + [re.sub(edit, "", whole) for whole in wholes for edit in edits]


def _first(patterns: Iterable[str], names: list[str]) -> str:
    return next((p for p in patterns if any(map(_compiled(p).match, names))), "")


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", pattern)))
