"""Make the two steps print what one native apply prints."""

import re
from collections.abc import Callable

from tfshim.terraform.call import Call
from tfshim.terraform.diagnostics import plain
from tfshim.terraform.streams import Filter

_BANNER = (
    "Refreshing Terraform state in-memory prior to plan...",
    "The refreshed state will be used to calculate this plan, but will not be",
    "persisted to local or remote state storage.",
)
_RULE = "-" * 72
_BODY = ("An execution plan has", "Terraform used the", "Terraform will perform", "Changes to Outp")
_NO_CHANGES = "No changes. "
_SAVED = (
    "The state of your infrastructure has been saved to the path",
    "below. This state is required to modify and destroy your",
    "infrastructure, so keep it safe. To inspect the complete state",
    "use the `terraform show` command.",
    "State path: ",
)


class _Lines:
    """Shows the lines that `keep` wants. Blank lines go with the next, but for the banner's."""

    def __init__(self, keep: Callable[[str], bool], trailing_blanks: bool = False) -> None:
        self.keep, self.trailing_blanks = keep, trailing_blanks
        self.partial = self.blanks = b""
        self.previous = ""

    def __call__(self, data: bytes) -> bytes:
        *lines, self.partial = (self.partial + data).split(b"\n")
        shown = b"".join(self._line(line + b"\n") for line in lines)
        if not data or b"Enter a value:" in self.partial:  # a prompt has no line ending
            shown, self.partial = shown + self._line(self.partial), b""
        return shown + (self.blanks if self.trailing_blanks and not data else b"")

    def _line(self, line: bytes) -> bytes:
        if not (text := plain(line).rstrip()):
            self.blanks += b"" if self.previous == _BANNER[-1] else line
            self.previous = ""
            return b""
        blanks, self.blanks, self.previous = self.blanks, b"", text
        return blanks + line if self.keep(text) else b""


def for_plan(call: Call, asking: bool) -> Filter | None:
    """Before 0.15.4 an apply shows its plan only to ask, and a plan can hold secrets."""
    if call.binary.since("0.15.4") or call.invocation.enabled("-json"):
        return None
    hidden_from = (_NO_CHANGES,) if asking else (_NO_CHANGES, *_BODY)
    hiding = False

    def keep(line: str) -> bool:
        nonlocal hiding
        hiding = line.startswith(hidden_from) or (hiding and not line.startswith("Warning: "))
        refreshing = re.match(r"\S+.*: Refreshing state\.\.\. [\[(]", line)
        return bool(refreshing) or not (hiding or line == _RULE or line in _BANNER)

    return _Lines(keep)


def prompts_only() -> Filter:
    asking = False

    def keep(line: str) -> bool:
        nonlocal asking
        shown = asking or bool(re.fullmatch(r"(var|provider)\.\S+", line))
        asking = shown and "Enter a value:" not in line
        return shown

    return _Lines(keep)


def for_apply(call: Call, hidden_errors: tuple[str, ...]) -> Filter | None:
    if call.invocation.enabled("-json"):
        hidden = ['"type":"(version|planned_change)"']  # the plan step has sent these
        hidden += [f'^{{"@level":"error","@message":"[^"]*{error}' for error in hidden_errors]
        return _Lines(lambda line: not re.search("|".join(hidden), line))
    if call.binary.since("0.15") or call.invocation.only("-state-out"):
        return None
    return _Lines(lambda line: not line.startswith(_SAVED), trailing_blanks=True)
