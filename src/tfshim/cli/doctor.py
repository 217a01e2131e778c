import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from plumbum import cli

from tfshim import files, notes, prescan, settings, terragrunt
from tfshim.checkup import protection, release, setup, stack, stacks
from tfshim.checkup.stack import Remark, Report
from tfshim.cli import ProjectCommand, split_at_flags, unit
from tfshim.cli.output import print_json, print_table, working
from tfshim.decision import Decision
from tfshim.errors import ShimError
from tfshim.fixes import Finding
from tfshim.records import NamedTuple


class Checked(NamedTuple):
    directory: str
    report: Report
    decision: Decision | None = None  # None where nothing can run

    @property
    def nearest(self) -> str:
        found = self.decision and release.nearest_without(self.decision.binary, self.report.faults)
        return found or ""


class Doctor(ProjectCommand):
    """Check the set-up, and every workspace of every stack in these directories or below them.

    It changes nothing. Arguments after -- go to each trial plan, with {workspace} standing for its
    name. The exit status is 1 if anything is wrong.
    """

    EXAMPLE = "tfshim doctor envs -- -var-file={workspace}.tfvars"
    json = cli.Flag("--json", help="print JSON")
    quick = cli.Flag("--quick", help="make no trial plans")
    ci = cli.Flag("--ci", help="only check that `terraform` on PATH is the shim, and has a binary")

    def main(self, *directories_and_plan_args: str) -> int:
        if self.ci:
            print(setup.in_front(self.program()))
            return 0
        roots, self.plan_args = split_at_flags(directories_and_plan_args)
        position, misplaced = setup.shim_position(self.program(), settings.personal())
        found = {os.path.realpath(d): d for root in roots or (".",) for d in stacks.below(root)}
        with working("Checking"):
            checked = self._check_all(list(found.values()))
        protection.judge({each.directory: each.report for each in checked})
        general = [Remark("path", misplaced)] if misplaced else []
        wrong = bool(general) or any(each.report.findings for each in checked)
        if self.json:
            complete = not any(each.report.unchecked for each in checked)
            head = {"ok": not wrong, "complete": complete, "shim": position}
            lists = {"findings": [*map(_row, general)], "directories": [*map(_as_json, checked)]}
            print_json(head | lists)
        else:
            print(f"shim: {position}")
            _print_remarks(Report(general, []))
            (_print_one if len(checked) == 1 else _print_many)(*checked)
        return int(wrong)

    def _check_all(self, directories: list[str]) -> list[Checked]:
        plain = [d for d in directories if not (terragrunt.is_unit(d) or stacks.borrowed_by(d))]
        with ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as pool:  # most of the time is waiting
            found = dict(zip(plain, pool.map(self._check, plain), strict=True))
        # A unit brings its own environment, and copies need a process to watch them.
        return [found.get(directory) or self._check_alone(directory) for directory in directories]

    def _check_alone(self, directory: str) -> Checked:
        """terragrunt runs `init`, and would copy a new lock file into the unit."""
        lock_file = os.path.abspath(os.path.join(directory, prescan.LOCK_FILE))
        with unit.environment_kept(), ExitStack() as afterwards:
            if not os.path.exists(lock_file):
                afterwards.callback(files.discard, lock_file)
            return self._check(directory)

    def _check(self, directory: str) -> Checked:
        args = [*[f"-chdir={directory}"] * (directory != "."), "plan", *self.plan_args]
        try:
            if not os.path.isdir(directory):
                raise ShimError(f"{directory} is not a directory. Check the path.")
            if terragrunt.is_unit(directory):
                typed = unit.anchored(self.plan_args, directory)
                args = ["plan", *self.enter_the_unit(directory), *typed]
            decision = self.decision(args)
            call = self.with_its_configuration(self.call_for(decision, args).repeatable())
        except ShimError as error:
            failure = Remark("setup", Finding("nothing can run here", str(error)))
            rest = Remark("the rest", Finding("it needs a binary and its settings", ""))
            return Checked(directory, Report([failure], [rest]))
        report = stack.check(call, plans=not self.quick)
        report.findings[:0] = (Remark("settings", Finding(text, "")) for text in decision.problems)
        return Checked(directory, report, decision)


def _row(remark: Remark) -> dict[str, Any]:
    check, finding, workspaces = remark
    texts = {"id": check, "problem": finding.problem, "advice": finding.advice}
    return texts | {"repairable": bool(finding.edit or finding.upgrades), "workspaces": workspaces}


def _as_json(checked: Checked) -> dict[str, Any]:
    directory, report, decision = checked
    about: dict[str, Any] = {"directory": directory, "binary": None}
    if decision:
        path, product, version, *_ = decision.binary
        about |= {"binary": path, "product": product, "version": version}
        about |= {"chosen_by": decision.reason, "nearest_without_faults": checked.nearest or None}
    faults = [
        {"id": fix.id, "summary": fix.summary, "fixed_in": gone or None, "can_trigger": strikes}
        for fix, gone, strikes in report.faults
    ]
    unchecked = [
        {"id": check, "reason": finding.problem, "workspaces": workspaces}
        for check, finding, workspaces in report.unchecked
    ]
    remarks = {"findings": list(map(_row, report.findings)), "unchecked": unchecked}
    return about | {"workspaces": report.workspaces, "faults": faults} | remarks


def _print_remarks(report: Report) -> None:
    def where(remark: Remark) -> str:
        return notes.listed(remark.workspaces)

    if report.findings:
        print()
        rows = ([r.check, where(r), r.finding.problem, r.finding.advice] for r in report.findings)
        print_table(("Found by", "Workspace", "Problem", "What to do"), rows)
    if report.unchecked:
        print()
        rows = ([r.check, where(r), r.finding.problem] for r in report.unchecked)
        print_table(("Not checked", "Workspace", "Why"), rows)


def _print_one(checked: Checked) -> None:
    directory, report, decision = checked
    print(f"\n{directory}")
    if decision:
        path, product, version, *_ = decision.binary
        print(f"binary: {path} ({product} {version}, chosen by {decision.reason})")
        print(f"workspaces: {notes.listed(report.workspaces, 20)}")
    if striking := [fault for fault in report.faults if fault.can_strike]:
        print("\nFaults of this release that this configuration can trigger:\n")
        rows = ([f.id, gone or "-", f.part, f.summary] for f, gone, _ in striking)
        print_table(("Fault", "Gone in", "The shim", "In short"), rows)
    if checked.nearest:
        but = "" if all(f.gone_in for f in striking) else ", but for those that no release mends,"
        print(f"\nThe nearest release without them{but} is {checked.nearest}.")
    if rest := [fault.fix.id for fault in report.faults if not fault.can_strike]:
        print(f"\nIt has nothing that triggers the other {len(rest)}: {notes.listed(rest)}.")
    _print_remarks(report)
    if not report.findings:
        print(f"\n{_all_clear(report)}")


def _all_clear(report: Report) -> str:
    return "The other checks found nothing." if report.unchecked else "Nothing is wrong here."


def _print_many(*every: Checked) -> None:
    for checked in every:
        if checked.report.findings or checked.report.unchecked:
            print(f"\n{checked.directory}")
            _print_remarks(checked.report)
    print()
    headings = ("Stack", "Release", "Findings", "Not checked", "Faults it can trigger", "Gone in")
    print_table(headings, map(_summary, every))


def _summary(checked: Checked) -> list[str]:
    directory, report, decision = checked
    found, unchecked = (
        notes.listed(remark.check for remark in remarks) or "none"
        for remarks in (report.findings, report.unchecked)
    )
    striking = str(sum(fault.can_strike for fault in report.faults))
    if not decision:
        return [directory, "-", found, unchecked, "-", "-"]
    return [directory, str(decision.binary), found, unchecked, striking, checked.nearest or "-"]
