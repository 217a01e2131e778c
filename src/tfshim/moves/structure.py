"""Pair objects that have the same address inside a module that was renamed, added or dissolved."""

from collections import defaultdict
from collections.abc import Iterable

from tfshim.invocation.address import Address, Step
from tfshim.moves.likeness import unrivalled

Path = tuple[Step, ...]


def same_inside(
    olds: Iterable[Address], news: Iterable[Address], settled: Iterable[tuple[Address, Address]]
) -> list[tuple[Address, Address]]:
    """Where several modules have that address, the `settled` pairs tell which became which."""
    known = {renaming(old, new) for old, new in settled if _inside(old) == _inside(new)}
    alike = defaultdict[Address, list[Address]](list)
    for new in news:
        alike[_inside(new)].append(new)
    scores = {
        (old, new): _score(old, new, known) for old in olds for new in alike.get(_inside(old), ())
    }
    return unrivalled(scores)


def _score(old: Address, new: Address, known: set[tuple[Path, Path]]) -> int:
    before, after = renaming(old, new)
    same_keys = _keys(old.module) == _keys(new.module)
    return 1000 * ((before, after) in known) + 2 * (len(old.module) - len(before)) + same_keys


def renaming(old: Address, new: Address) -> tuple[Path, Path]:
    """The two module paths, without the steps at their ends that they share."""
    before, after = old.module, new.module
    while before and after and before[-1] == after[-1]:
        before, after = before[:-1], after[:-1]
    return before, after


def _inside(place: Address) -> Address:
    return place._replace(module=())


def _keys(path: Path) -> list[object]:
    return [step.key for step in path if step.key is not None]
