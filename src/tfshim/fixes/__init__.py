"""The catalogue. Each module here is one fix, named after its id, and defines FIX."""

import importlib
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from tfshim import cache
from tfshim.invocation.parse import Invocation
from tfshim.settings import Settings
from tfshim.terraform.binary import PRODUCT_NAMES, TERRAFORM, TOFU, Binary, release
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

if TYPE_CHECKING:
    from tfshim.state.document import State

EVERY_RELEASE = {TERRAFORM: "", TOFU: ""}
TESTED = {
    "live": "tested on a real release",
    "replay": "tested by replaying recordings of real releases",
    "source": "taken from Terraform's source, changelog or issues",
}
Run = Callable[[Call], Result]


class Rewrite(NamedTuple):
    call: Call  # unchanged, where there is only something to say
    reason: str


class Finding(NamedTuple):
    """Something wrong that `tfshim doctor` reports, and `tfshim repair` mends if it can."""

    problem: str
    advice: str = "Run `tfshim repair`."
    edit: "Callable[[State], State | None] | None" = None
    upgrades: bool = False  # mended by upgrading the state of every workspace, and by no edit


class Fix(NamedTuple):
    id: str
    summary: str
    report: str  # upstream's issue, or the place in its source or changelog
    versions: dict[str, str]  # product -> `packaging` specifiers, joined by " or "; "" is all
    commands: tuple[str, ...]  # or glance.ANY_COMMAND
    # If any, the fix is loaded only when one of these is seen: a flag, a command, or DAMAGED.
    marks: tuple[str, ...] = ()
    wanted: Callable[[Settings], bool] = lambda _: True
    tested: str = "live"  # one of TESTED
    order: int = 50  # lower acts first; its `recover` is the outer one

    rewrite: Callable[[Call], Rewrite | None] | None = None  # changes nothing outside scratch
    when: Callable[[Call], object] = lambda _: True  # if false, the stages below are skipped
    refuse: Callable[[Call], None] | None = None  # raises Refusal; changes nothing
    repair: Callable[[Call], None] | None = None  # skipped when a fix takes over the run
    run: Run | None = None  # takes the place of the plain run
    recover: Callable[[Call, Run], Result] | None = None
    explain: Callable[[Call, Result], str | None] | None = None
    examine: "Callable[[Call, State], list[Finding]] | None" = None

    @property
    def releases(self) -> str:
        ranges = self.versions.items()
        return "; ".join(f"{PRODUCT_NAMES[name]} {span}".strip() for name, span in ranges)

    def covers(self, binary: Binary) -> bool:
        specifier = self.versions.get(binary.product)
        if not specifier:
            return specifier is not None
        from packaging.specifiers import SpecifierSet

        version = ".".join(map(str, release(binary.version)))
        return any(version in SpecifierSet(span) for span in specifier.split(" or "))

    def enabled(self, settings: Settings) -> bool:
        return {self.id, "all"}.isdisjoint(settings.disable) and self.wanted(settings)


def rewritten(call: Call, invocation: Invocation, reason: str) -> Rewrite | None:
    return None if invocation == call.invocation else Rewrite(call.instead(invocation), reason)


def in_errors(result: Result, pattern: str) -> "re.Match[str] | None":
    """Search a failed run's errors, however they were coloured or wrapped."""
    if not result.status:
        return None
    from tfshim.terraform import diagnostics

    events = (f" Error: {summary} {detail}" for summary, detail in diagnostics.sent(result))
    return re.search(pattern, diagnostics.flat(result.stderr) + "".join(events))


def again(call: Call, *words: str) -> str:
    """A Terraform command for the user to paste, in the same directory as this one."""
    from tfshim import shells

    return shells.pasteable(call.binary.product, *call.invocation.options, *words)


def ids() -> list[str]:
    names = cache.listing(os.path.dirname(__file__), (".py",))
    return [name[:-3].replace("_", "-") for name in names if not name.startswith("_")]


def module_name(fix_id: str) -> str:
    return f"{__name__}.{fix_id.replace('-', '_')}"


def load(fix_ids: list[str]) -> list[Fix]:
    modules = map(importlib.import_module, map(module_name, fix_ids))
    return sorted((module.FIX for module in modules), key=lambda fix: (fix.order, fix.id))


def catalogue() -> list[Fix]:
    return load(ids())
