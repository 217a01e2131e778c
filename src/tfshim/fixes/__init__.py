"""The fixes that act. Each module here defines one FIX, and `catalogue` gives it its turn."""

from collections.abc import Callable

from tfshim import load_on_first_use, shells, terragrunt
from tfshim.binary import PRODUCT_NAMES, TERRAFORM, TOFU, Binary, later_releases
from tfshim.capabilities import Since
from tfshim.invocation.parse import Invocation
from tfshim.output.result import Result as Result
from tfshim.process.call import Call as Call, Run as Run
from tfshim.records import NamedTuple
from tfshim.releases import constraints
from tfshim.settings import Settings
from tfshim.state import document

load_on_first_use(__name__)

EVERY_RELEASE = {TERRAFORM: "", TOFU: ""}
WRITTEN_FOR = "written_for"  # in `versions`: the fix is only for scripts of these releases
KINDS = ("arguments", "old scripts", "state", "refusals", "hints", "known faults")
ARGUMENTS, OLD_SCRIPTS, STATE, REFUSALS, HINTS, KNOWN_FAULTS = KINDS
HARMS = ("loses or leaks state", "wrong result", "crash")
LOSES_STATE, WRONG_RESULT, CRASH = HARMS
ISSUES = "https://github.com/hashicorp/terraform/issues/"
TESTED = {
    "live": "tested on a real release",
    "replay": "tested by replaying recordings of real releases",
    "source": "taken from Terraform's source, changelog or issues",
}


class Rewrite(NamedTuple):
    call: Call  # unchanged, where there is only something to say
    reason: str


class Finding(NamedTuple):
    """Something wrong that `tfshim doctor` reports, and `tfshim repair` mends if it can."""

    problem: str
    advice: str = "Run `tfshim repair`."
    edit: Callable[["document.State"], "document.State | None"] | None = None
    upgrades: bool = False  # mended by upgrading the state of every workspace, and by no edit


class Fix(NamedTuple):
    id: str
    kind: str  # one of KINDS
    summary: str

    # Whether it applies: to this release, to this command line, and then to this very call.
    versions: dict[str, str]  # product -> `packaging` specifiers, joined by " or "; "" is all
    commands: dict[str, tuple[str, ...]]  # see `on`
    when: Callable[[Call], object] = lambda _: True  # asked after all the rewrites

    # What it does.
    rewrite: Callable[[Call], Rewrite | None] | None = None  # changes nothing outside scratch
    refuse: Callable[[Call], None] | None = None  # raises Refusal; changes nothing
    wrap: Callable[[Call, Run], Result] | None = None  # calls the run, or does the work itself
    explain: Callable[[Call, Result], str | None] | None = None
    examine: Callable[[Call, "document.State"], list[Finding]] | None = None

    fault: str = ""  # what goes wrong without it; for a file, its docstring
    report: str = ""  # upstream's issue, or the place in its source or changelog
    mends_errors: bool = False  # errors are then shown only if its `wrap` returns them
    only_on_failure: bool = False  # it only explains errors, so no other run has to load it
    harm: str = ""  # one of HARMS, for a bug of some releases
    needs: tuple[str, ...] = ()  # the `features` without which the fault cannot strike
    outlasts_its_releases: bool = False  # what `examine` finds stays when the binary changes
    tested: str = "live"  # one of TESTED

    @property
    def products(self) -> dict[str, str]:
        return {name: span for name, span in self.versions.items() if name != WRITTEN_FOR}

    @property
    def releases(self) -> str:
        return "; ".join(f"{PRODUCT_NAMES[n]} {span}".strip() for n, span in self.products.items())

    @property
    def part(self) -> str:
        """The most that the shim does about it, in a word."""
        if self.refuse:
            return "refuses"
        return "handles" if self.rewrite or self.wrap else "explains" if self.commands else "lists"

    def covers(self, binary: Binary) -> bool:
        return covers(self.versions, binary)

    def gone_in(self, binary: Binary) -> str:
        """The nearest later release without the fault, if the newest is without it."""
        later = later_releases(binary)
        mended = later and not self.covers(later[-1])
        return next(r.version for r in later if not self.covers(r)) if mended else ""

    def enabled(self, settings: Settings) -> bool:
        span = self.versions.get(WRITTEN_FOR)
        wanted = not span or (
            settings.written_for and constraints.within(span, settings.written_for)
        )
        return bool(wanted) and settings.enables(self.id)


def covers(versions: dict[str, str], binary: Binary) -> bool:
    span = versions.get(binary.product)
    return span == "" or (span is not None and constraints.within(span, binary.version))


def on(*commands: str, only_with: tuple[str, ...] = ()) -> dict[str, tuple[str, ...]]:
    """The commands that wake a fix. `only_with` narrows that to some flags, or to damaged words."""
    return dict.fromkeys(commands, only_with)


def rewritten(call: Call, invocation: Invocation, reason: str) -> Rewrite | None:
    changed = invocation != call.invocation
    return Rewrite(call.with_invocation(invocation), reason) if changed else None


def changed_since_the_script(call: Call, change: Since) -> bool:
    """Whether this release has a change that the one in `written_for` had not."""
    return call.settings.scripts_predate(change) and call.binary.has(change)


def for_pasting(call: Call, *words: str) -> str:
    """A Terraform command for the user to paste, in this one's directory and workspace."""
    if call.borrowed and words[:1] in (("init",), ("plan",), ("apply",), ("force-unlock",)):
        words = (*words, call.borrowed.directory)
    if unit := terragrunt.unit_of(call.directory):
        command = shells.pasteable("terragrunt", "run", f"--working-dir={unit}", "--", *words)
    else:
        command = shells.pasteable(call.binary.product, *call.invocation.options, *words)
    if call.workspace == call._replace(variables=()).workspace:
        return command
    return shells.with_variable("TF_WORKSPACE", call.workspace, command)
