"""What an address meant before a shell got at it."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import Protocol

from tfshim.invocation import address
from tfshim.invocation.address import Address, Key, Step
from tfshim.records import NamedTuple

MAX_LENGTH = 4096
MAX_BRACKETS = 12
# What shells leave of a pair of quotes. No key is sensibly written with one of the first kind.
_SURE_QUOTES = [(mark, mark) for mark in ('\\\\"', '\\"', '""')]
_QUOTES = [("'", "'"), ("`", "`"), ("“", "”"), ("”", "”"), ("„", "“"), ("‘", "’"), ("«", "»")]
_LIKELY_QUOTES = [*((mark, mark) for mark in ('`"', "\\\\", "\\")), *_QUOTES]
_LIKELY_QUOTES += [("\\", '"')]  # Azure Pipelines' tasks undo half of \"key\"
_ANY_QUOTES = _SURE_QUOTES + _LIKELY_QUOTES
_OUTER_QUOTES = [*_SURE_QUOTES, ('"', '"'), *_QUOTES]
_NUMBER = r"-?\d+(\.\d+)?([eE][+-]?\d+)?"
# An expression or a variable that nothing expanded, half a pair of quotes, or brackets.
_DOUBTFUL = r"""^\s|\s$|^[$%]|\$[{(]|^(var|local|each|count)\.|["“”\[\]\\]|^['`‘]|['`’]$"""


class Role(Enum):
    SHOWN = "is only looked at"
    EXISTING = "must be in state"
    NEW = "must be in the configuration"
    TARGET = "may be in either"


class Evidence(Protocol):
    """Each question is about one module call or resource, and is asked only when it matters."""

    def stored(self, place: Address) -> set[Key]: ...

    def repetition(self, place: Address) -> str | None:
        """Which of count and for_each it has, or "". None if it is not in the configuration."""

    def written(self, place: Address) -> set[Key]:
        """The strings in its for_each expression."""


class Part(NamedTuple):
    name: str
    raw: str | None  # what stands between the brackets


def unwrapped(text: str, pairs: list[tuple[str, str]] = _OUTER_QUOTES) -> str | None:
    """`text` without the quotes around it, if it has any."""
    for opening, closing in pairs:
        if text.startswith(opening) and text[len(opening) :].endswith(closing):
            return text[len(opening) : -len(closing)]
    return None


def is_open(text: str) -> bool:
    """Whether the rest of a key may be in the next argument."""
    return text.count("[") > text.count("]") and address.parse(text) is None


def shapes(text: str) -> list[list[Part]]:
    """Each way to read `text` as an address, whatever its keys hold."""
    if len(text) > MAX_LENGTH or text.count("]") > MAX_BRACKETS:
        return []
    found = [parts for parts in _splits(text, 0) if _place(parts, [0] * len(parts))]
    # A key with brackets in it is far-fetched where a reading without any exists.
    plain = [p for p in found if not any(re.search(r"[\[\]]", part.raw or "") for part in p)]
    return plain or found


def _splits(text: str, at: int, depth: int = 0) -> Iterator[list[Part]]:
    name = re.compile(address.NAME).match(text, at)
    if not name or depth > 64:
        return
    endings: list[tuple[str | None, int]] = [(None, name.end())]
    if text.startswith("[", name.end()):
        closers = (i for i in range(name.end(), len(text)) if text[i] == "]")
        endings = [(text[name.end() + 1 : i], i + 1) for i in closers]
    for raw, end in endings:
        if end == len(text):
            yield [Part(name[0], raw)]
        elif text[end] == ".":
            yield from ([Part(name[0], raw), *rest] for rest in _splits(text, end + 1, depth + 1))


def _place(parts: list[Part], keys: list[Key]) -> Address | None:
    steps = [Step(p.name, None if p.raw is None else k) for p, k in zip(parts, keys, strict=False)]
    return address.from_steps(steps)


def mend(pieces: list[str], role: Role, evidence: Evidence) -> str | None:
    """The address that these arguments, split at spaces, were. None if it cannot be told."""
    text = " ".join(pieces)
    valid = address.parse(text) if len(pieces) == 1 else None
    if valid and not re.search(r"\[\d+\]", text):
        return text
    text = unwrapped(text) or text
    readings = {
        _reading(parts, role, evidence, split=len(pieces) > 1) for parts in shapes(text)
    } - {None}
    if valid and readings in ({valid}, set()):
        return text
    return str(readings.pop()) if len(readings) == 1 else None


def _reading(parts: list[Part], role: Role, evidence: Evidence, split: bool) -> Address | None:
    keys: list[Key] = []
    for part in parts:
        key = None
        if part.raw is not None:
            place = _place(parts, [*keys, None])
            assert place is not None
            if (key := _key(part.raw, _Clues(place, role, evidence), split)) is None:
                return None
        keys.append(key)
    return _place(parts, keys)


class _Clues(NamedTuple):
    place: Address
    role: Role
    evidence: Evidence

    def known(self) -> set[Key]:
        stored = self.evidence.stored(self.place)
        if stored and self.role in (Role.SHOWN, Role.EXISTING):
            return stored
        return stored | self.evidence.written(self.place)

    def sole(self, *candidates: str | None) -> Key:
        matches = self.known().intersection(candidates) - {None}
        return matches.pop() if len(matches) == 1 else None


def _key(raw: str, clues: _Clues, split: bool) -> Key:
    quoted = re.fullmatch(address.QUOTED, raw.strip())
    if split and " " in raw:
        inner = address.unquote(quoted[0]) if quoted else unwrapped(raw.strip(), _ANY_QUOTES) or raw
        words = (inner or "").split()
        padded = any(key.split() == words for key in clues.known() if isinstance(key, str))
        if len(words) != 1 or quoted or padded:
            return _respaced(inner or "", clues)
        raw = raw.replace(" ", "")  # PowerShell splits at the quote itself
    if quoted:
        return address.unquote(quoted[0])
    if raw in ("", "*"):
        return None
    if re.fullmatch(_NUMBER, raw):
        return _number(raw, clues)
    if (inner := unwrapped(raw, _SURE_QUOTES)) is not None:
        return _in_quotes(inner, clues)
    if (inner := unwrapped(raw, _LIKELY_QUOTES)) is not None:
        if as_a_key := clues.known() & {raw, address.unquote(f'"{raw}"') or raw}:
            return clues.sole(inner, *map(str, as_a_key))  # the marks can be part of a key
        seen = clues.known() or clues.evidence.repetition(clues.place)
        return _in_quotes(inner, clues) if seen else None
    if re.search(_DOUBTFUL, raw):
        return clues.sole(raw, address.unquote(f'"{raw}"'))
    if re.fullmatch(r"[\d,:. +-]+", raw) and clues.evidence.repetition(clues.place) == "count":
        return None  # a range or a list of indexes, which Terraform does not have
    return raw


def _in_quotes(inner: str, clues: _Clues) -> Key:
    unescaped = address.unquote(f'"{inner}"')
    return inner if unescaped == inner and '"' not in inner else clues.sole(inner, unescaped)


def _respaced(words: str, clues: _Clues) -> Key:
    """The shell took the key's white space, so only a known key can say what it was."""
    keys = [key for key in clues.known() if isinstance(key, str) and key.split() == words.split()]
    if clues.role is Role.SHOWN and " ".join(words.split()) in keys:
        return " ".join(words.split())  # the likeliest, where a wrong choice changes nothing
    return keys[0] if len(keys) == 1 and words.split() else None


def _number(raw: str, clues: _Clues) -> Key:
    """`[1]` is an index for count, and the key "1" without its quotes for for_each."""
    place, role, evidence = clues
    index = int(raw) if raw.isascii() and raw.isdigit() and len(raw) < 19 else None
    if role in (Role.SHOWN, Role.EXISTING) and (stored := evidence.stored(place)):
        return raw if raw in stored and (index is None or index not in stored) else index
    repetition = evidence.repetition(place)
    if role is Role.TARGET and repetition in ("for_each", None):
        stored = evidence.stored(place)
        counted = any(isinstance(key, int) for key in stored)
        return raw if not counted and (repetition or raw in stored) else index
    return raw if repetition == "for_each" else index
