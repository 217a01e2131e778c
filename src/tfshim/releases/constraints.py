"""Terraform's version constraints, translated for `packaging`."""

import functools
import re
from collections.abc import Iterable

from packaging.specifiers import SpecifierSet as SpecifierSet

from tfshim.binary import version_numbers

_CLAUSE = r"\s*(=|!=|>=|<=|>|<|~>)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})(-[\w.-]+)?(?:\+[\w.-]+)?\s*"


def specifier(constraint: str) -> SpecifierSet:
    """ValueError for what Terraform cannot read either."""
    clauses = []
    for clause in constraint.split(","):
        if not (found := re.fullmatch(_CLAUSE, clause, re.ASCII)):
            raise ValueError(constraint)
        operator, version, prerelease = found.groups()
        if operator == "~>":  # with one number it sets no upper bound
            operator = "~=" if "." in version else ">="
        elif prerelease and operator in (">", "<="):  # the release comes after its pre-releases
            operator = {">": ">=", "<=": "<"}[operator]
        clauses.append(("==" if operator in (None, "=") else operator) + version)
    return SpecifierSet(",".join(clauses))


def allows(constraint: SpecifierSet, version: str) -> bool:
    """Terraform judges itself without its pre-release tag."""
    return bool(version) and ".".join(map(str, version_numbers(version))) in constraint


def fitting(constraint: SpecifierSet, versions: Iterable[str]) -> list[str]:
    """The releases among these that are allowed, lowest first."""
    return sorted((v for v in versions if "-" not in v and allows(constraint, v)), key=order)


@functools.cache
def within(spans: str, version: str) -> bool:
    """Whether a version is in a fix's range: `packaging` specifiers, joined by " or "."""
    return any(allows(span, version) for span in _spans(spans))


@functools.cache
def _spans(text: str) -> list[SpecifierSet]:
    return list(map(SpecifierSet, text.split(" or ")))


def lower_bound(constraint: SpecifierSet) -> str:
    """The lowest release that is allowed, if a clause names it."""
    named = (".".join(map(str, version_numbers(clause.version))) for clause in constraint)
    lowest = [v for v, c in zip(named, constraint, strict=True) if c.operator in ("==", ">=", "~=")]
    return next((version for version in lowest if allows(constraint, version)), "")


def order(version: str) -> tuple[tuple[int, ...], bool, list[str]]:
    tag = version.partition("-")[2]
    return (
        version_numbers(version),
        not tag,
        [part.zfill(12) for part in re.findall(r"\d+|\D+", tag)],
    )
