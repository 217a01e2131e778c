import os
import sys
from typing import Any

from plumbum import cli

from tfshim import cache, catalogue, files, guard, settings
from tfshim.binary import TERRAFORM, TOFU, Binary
from tfshim.cli import ProjectCommand, split_at_flags
from tfshim.cli.output import print_json
from tfshim.errors import Refusal, ShimError
from tfshim.guard import markdown, reading, report
from tfshim.guard.assessment import Assessment, assess
from tfshim.guard.verdict import Judged
from tfshim.invocation.parse import Invocation
from tfshim.legacy import protection
from tfshim.plans import planfile
from tfshim.process.call import Call

MAX_BYTES = 1024**3
STDIN = "<stdin>"


class Check(ProjectCommand):
    """Give the guard's verdict on a saved plan, or on its `show -json` text (- is stdin).

    The text needs no binary and no state. Arguments after -- go to Terraform. The exit status is
    77 if an unattended apply would be refused.
    """

    EXAMPLE = "terraform plan -out=tfplan && tfshim check --markdown tfplan"
    json = cli.Flag("--json", help="print JSON")
    markdown = cli.Flag("--markdown", excludes=["--json"], help="print Markdown")

    @classmethod
    def run(cls, argv: Any = None, *, exit: Any = True) -> Any:
        """plumbum would take a lone - for a switch."""
        return super().run([STDIN if word == "-" else word for word in argv], exit=exit)

    def main(self, path: str, *args: str) -> int:
        extra, terraform_args = split_at_flags(args)
        if extra:
            raise ShimError("check takes one plan. See `tfshim check --help`.")
        if path != STDIN and (planfile.is_plan(path) or planfile.is_encrypted(path)):
            path = os.path.abspath(path)
            plan = ["plan", *self.enter_the_unit(), *terraform_args]
            _check_the_names((decision := self.decision(plan)).problems)
            call, problems = protection.joined(self.call_for(decision, plan), catalogue.ids)
            _check_the_names(problems)
            found, offline = _saved(call, path), False
        else:
            call = self._without_a_binary()
            found, offline = _from_text(call, path), True
        judged = assess(call, found, not call.settings.guards(guard.ID), offline=offline)
        if self.markdown:  # whoever asks for Markdown puts it where it belongs
            print(end=markdown.verdict(call, judged))
        elif judged.refused:
            markdown.add_to_the_job_summary(call, judged)
        if self.json:
            print_json(_as_json(judged))
        elif not self.markdown:
            print(report.foreseen(judged))
        return Refusal.status if judged.refused else 0

    def _without_a_binary(self) -> Call:
        chosen, problems = settings.load(".", cache.Inputs(), catalogue.ids)
        _check_the_names(problems)
        return Call(Binary("", TOFU if self.tofu else TERRAFORM), chosen, Invocation())


def _check_the_names(problems: list[str]) -> None:
    if problems:  # it may be a misspelt `protect`
        raise ShimError("\ntfshim: ".join(problems))


def _saved(call: Call, path: str) -> reading.Reading:
    try:
        return reading.saved(call, path, thorough=True)
    except reading.Unreadable as error:
        raise ShimError(f"{error}. Run this where the plan was made, after `init`.") from None


def _from_text(call: Call, path: str) -> reading.Reading:
    text = files.read_text(path, MAX_BYTES, sys.stdin.fileno() if path == STDIN else None)
    try:
        return reading.from_json(call, text.encode(errors="replace"))
    except ShimError as error:
        raise ShimError(
            f"{path}: {error} Give a saved plan, or `terraform show -json PLAN`."
        ) from None


def _as_json(judged: Assessment) -> dict[str, object]:
    def rows(found: Judged) -> list[dict[str, str]]:
        return [
            {"address": c.address, "action": c.action, "cause": report.cause(c), "why": why}
            for c, why in found
        ]

    verdict = judged.verdict
    return {
        "ok": not judged.refused,
        "code": (judged.code and judged.code.wanted) or None,
        "approved": judged.approved,
        "protected": rows(report.protected(verdict)),
        "refused": rows(report.surprises(verdict)),
        "passed": rows(verdict.excused),
    }
