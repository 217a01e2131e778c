"""What a fault looks like on the screen, for `tfshim fixes` and the catalogue's pages."""

import functools
import re
from typing import Any

from tfshim import hints
from tfshim.fixes import Fix
from tfshim.libraries import pkgutil, tomllib
from tfshim.records import NamedTuple


class Example(NamedTuple):
    on: str  # the release, and what else it takes
    before: str
    after: str


@functools.cache
def _stored() -> dict[str, Any]:
    return tomllib.loads((pkgutil.get_data("tfshim", "examples.toml") or b"").decode())


def examples() -> dict[str, Example]:
    return {fix_id: Example(**fields) for fix_id, fields in _stored()["examples"].items()}


def errors() -> dict[str, list[str]]:
    return dict(_stored()["errors"])


def advice_by_error(fix: Fix) -> list[tuple[list[str], str]]:
    """For a hint with several rows: each advice, after the errors that bring it up."""
    texts, rows = errors().get(fix.id), [row for row in hints.ROWS if row.id == fix.id]
    if not (texts and rows):
        return []
    found: dict[str, list[str]] = {}
    for row in rows:
        found.setdefault(row.advice, []).extend(t for t in texts if re.search(row.trigger, t))
    # Its `fault` lists each advice once, in the same order, with the blanks filled in.
    worded = (line.removeprefix("- ") for line in fix.fault.splitlines())
    return list(zip(found.values(), worded, strict=True))
