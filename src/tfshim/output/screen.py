"""An apply's stdout around its question: what it waits for, and what a native run would show."""

import re

from tfshim.output.diagnostics import uncoloured
from tfshim.output.streams import COLOUR, MAX_KEPT, MAX_LINE

_START = rb"(?m)^(?:%b\n)?%b" % (COLOUR, COLOUR)  # of a line, with the blank line before it
_QUESTION = _START + rb"(?:Do you (?:want to perform|really want to destroy)|Would you like to inv)"
_PLAN = _START + rb"(?:An execution plan has|\w+ (?:used the sel|will perform)|Changes to Outputs)"
_WARNING = _START + rb"(?:\xe2\x95\xb7.*\n.*Warning: |Warnings?:)"
_ENDING = _START + rb"(?:Apply|Destroy) complete!"
_AFTER_PLAN = _START + rb"(?:\xe2\x95\xb7|Warnings?:|(?:Apply|Destroy) complete!|Interrupt rec)"
_MOST_HELD = 1024


class Screen:
    """A filter for stdout. It holds the question back until the verdict is in.

    A run that asks prints its warnings before the question, and one that does not, at the end.
    With `approved` they are moved there, and with `hide_plan` the plan is left out.
    """

    def __init__(self, approved: bool, hide_plan: bool) -> None:
        self._approved, self._hide_plan = approved, hide_plan
        self._part = "before the plan"
        self._open = self._line_open = False
        self._held = self._recent = self._warnings = b""

    @property
    def prompt(self) -> str:
        """The heading of the prompt that the output ends in, if it ends in one."""
        if not uncoloured(self._recent[-64:]).endswith("  Enter a value: "):
            return ""
        return str(["?", *re.findall(r"(?m)^\S.*", uncoloured(self._recent))][-1])

    @property
    def asks_for_a_value(self) -> bool:
        """Such a prompt is headed `var.NAME`, `var.NAME (ephemeral)` or `provider.NAME.KEY`."""
        return bool(re.fullmatch(r"\w\S*( \(.+\))?", self.prompt))

    @property
    def asks_for_consent(self) -> bool:
        """Any other prompt counts, so that a question in new words is judged too."""
        return bool(self.prompt) and not self.asks_for_a_value

    @property
    def holds_the_question(self) -> bool:
        return bool(re.match(_QUESTION, self._held))

    def answered(self) -> None:
        self._recent = b""

    def open_up(self, show_question: bool) -> bytes:
        """From here on all is shown. Returns what has to be shown first."""
        self._open, held, self._held, self._recent = True, self._held, b"", b""
        self._line_open = bool(held) and not show_question
        # The apply makes its checks again, and a native run shows only those results.
        blocks = re.split(rb"(?<=\n)(?=%b)" % _WARNING.removeprefix(b"(?m)"), self._warnings)
        self._warnings = b"".join(b for b in blocks if b"Check block assertion" not in b[:200])
        return held if show_question else b""

    def __call__(self, data: bytes) -> bytes:
        if self._open:
            return self._after_the_answer(data)
        self._recent = (self._recent + data)[-MAX_LINE:]
        text = self._held + data
        at = self._possible_question(text) if data else len(text)
        text, self._held = text[:at], text[at:]
        if not self._approved:
            return text
        shown = self._as_if_unasked(text)
        if not data or (self.prompt and not self.holds_the_question):
            shown += self._take_warnings()
        return shown

    def _possible_question(self, text: bytes) -> int:
        """Where the part begins that is the question, or could still turn out to be."""
        start = max(0, len(text) - _MOST_HELD)
        if found := list(re.compile(_QUESTION).finditer(text, start)):
            return found[-1].start()
        unfinished = re.compile(_START + rb".*\Z").search(text, start)
        return unfinished.start() if unfinished and not self.prompt else len(text)

    def _as_if_unasked(self, text: bytes) -> bytes:
        shown = b""
        if self._part == "before the plan":
            found = re.search(_PLAN, text)
            if not found:
                return text
            shown, text, self._part = text[: found.start()], text[found.start() :], "plan"
        if self._part == "plan":
            end = found.start() if (found := re.search(_AFTER_PLAN, text)) else len(text)
            shown += b"" if self._hide_plan else text[:end]
            text, self._part = text[end:], "warnings" if found else "plan"
        self._warnings += text
        if re.search(_ENDING + rb"|^Interrupt rec", text) or len(self._warnings) > MAX_KEPT:
            self._part = "before the plan"  # there will be no question, or an id imitated a plan
            shown += self._take_warnings()
        return shown

    def _after_the_answer(self, data: bytes) -> bytes:
        if not data:
            return self._take_warnings()
        if self._line_open:  # Terraform ends the hidden prompt's line once it has the answer
            self._line_open = bool(re.fullmatch(COLOUR, data))
            data = re.sub(rb"\A%b\n?" % COLOUR, b"", data)
        if self._warnings and (found := re.search(_AFTER_PLAN, data)):
            return data[: found.start()] + self._take_warnings() + data[found.start() :]
        return data

    def _take_warnings(self) -> bytes:
        warnings, self._warnings = self._warnings, b""
        return warnings
