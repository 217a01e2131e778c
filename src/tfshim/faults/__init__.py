"""Known faults of single releases that take no code of their own: one row each, by their harm."""

from collections.abc import Callable

from tfshim import load_on_first_use
from tfshim.process.call import Call
from tfshim.records import NamedTuple

load_on_first_use(__name__)
from tfshim.faults import mends  # noqa: E402 - this loads on first use only from here on


class Fault(NamedTuple):
    id: str
    summary: str
    report: str  # a URL, or the number of one of Terraform's issues
    commands: str  # those that it strikes, joined by commas
    terraform: str | None = None  # the releases that have it, as in a fix's `versions`
    tofu: str | None = None
    needs: tuple[str, ...] = ()  # see `features`
    error: str = ""  # searched for in the errors of a run that failed
    instead: str = ""  # a way round it
    trigger: "Callable[[Call], str] | None" = None  # see `triggers`; with one, the row refuses
    mend: "mends.Mend | None" = None
    live: bool = False  # seen on a real release
