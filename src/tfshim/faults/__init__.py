"""Known faults of single releases that take no code of their own: one row each, by their harm."""

from typing import NamedTuple

from tfshim import load_on_first_use

load_on_first_use(__name__)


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
    refuses: bool = False  # only where `needs` makes the harm likely, and not merely possible
    live: bool = False  # seen on a real release
