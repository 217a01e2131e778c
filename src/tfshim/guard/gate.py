"""Refuse an apply, warn of it or let it go, and spend the approval that it used."""

from collections.abc import Callable

from tfshim import notes
from tfshim.errors import Refusal
from tfshim.guard import ID, assessment, codes, markdown, report
from tfshim.guard.reading import Reading, Unreadable
from tfshim.output import plan_text
from tfshim.process.call import Call

_WAYS_OUT = "Review the plan, and apply it with TFSHIM_GUARD=off."
_WRAPPER = " Or set TFSHIM_TERRAFORM (TFSHIM_TOFU) to the binary behind the wrapper {}."


class Gate:
    def __init__(self, reviewed: bool) -> None:
        self.reviewed = reviewed
        self._code: codes.Code | None = None
        self._approved: set[str] = set()

    def check(self, call: Call, read: Callable[[], Reading], locked: bool = False) -> None:
        """`locked` says that the command's own Terraform holds the state's lock."""
        try:
            found = read()
        except Unreadable as error:
            if call.settings.guard == "warn" and not call.settings.protect:
                notes.note(ID, f'{error}; going on, as guard is "warn"')
                return
            around = "" if call.binary.visible else _WRAPPER.format(call.binary.path)
            raise Refusal(ID, f"{error}, so nothing was changed. {_WAYS_OUT}{around}") from None
        judged = assessment.assess(call, found, self.reviewed, locked)
        if judged.refused:
            markdown.add_to_the_job_summary(call, judged)
            raise Refusal(ID, report.refusal(judged))
        if judged.code and judged.approved:
            self._code = judged.code
            self._approved = {change.address for change, _ in judged.verdict.surprises}
            count = notes.counted(len(judged.verdict.surprises), "object")
            notes.note(ID, f"going on, as the code {judged.code.given} approves destroying {count}")
        elif judged.verdict.surprises:
            notes.note(
                ID, f'{report.findings(judged, report.APPLY)}\nGoing on, as guard is "warn".'
            )

    def read_log(self, lines: bytes) -> None:
        """An apply that fails before it destroys anything can run again with the same code."""
        if self._code and not self._approved.isdisjoint(plan_text.destroyed(lines)):
            self.spend()

    def spend(self) -> None:
        if self._code:
            self._code.spend()
        self._code = None
