import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from plumbum import cli

from tfshim import checkup, settings, terragrunt
from tfshim.cli import ProjectCommand, unit
from tfshim.cli.output import print_json, print_table, working
from tfshim.errors import ShimError
from tfshim.fixes import Finding
from tfshim.invocation.parse import parse


class Doctor(ProjectCommand):
    """Check the set-up, and each directory's binary, configuration and state. It only reads.

    The exit status is 1 if anything is wrong.
    """

    EXAMPLE = "tfshim doctor envs/*"
    json = cli.Flag("--json", help="print JSON")
    ci = cli.Flag("--ci", help="only check that `terraform` on PATH is the shim, and has a binary")

    def main(self, *directories: str) -> int:
        if self.ci:
            print(checkup.in_front(self.program()))
            return 0
        position, misplaced = checkup.shim_position(self.program(), settings.personal())
        with working("Checking"):
            reports = self._reports(directories or (".",))
        setup = [_row("path", misplaced)] if misplaced else []
        count = len(setup) + sum(len(report["findings"]) for report in reports)
        if self.json:
            print_json(
                {"ok": not count, "shim": position, "findings": setup, "directories": reports}
            )
        else:
            print(f"shim: {position}")
            _print_findings(setup)
            for report in reports:
                _print_report(report)
        return 1 if count else 0

    def _reports(self, directories: tuple[str, ...]) -> list[dict[str, Any]]:
        plain = [directory for directory in directories if not terragrunt.is_unit(directory)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            found = dict(zip(plain, pool.map(self._report, plain), strict=True))
        # A unit brings its own environment, so only one can be looked at at a time.
        return [
            found.get(directory) or self._report_on_a_unit(directory) for directory in directories
        ]

    def _report_on_a_unit(self, directory: str) -> dict[str, Any]:
        with unit.environment_kept():
            return self._report(directory)

    def _report(self, directory: str) -> dict[str, Any]:
        report: dict[str, Any] = {
            "directory": directory,
            "binary": None,
            "faults": [],
            "findings": [],
        }
        args = [f"-chdir={directory}", "plan"] if directory != "." else ["plan"]
        try:
            if not os.path.isdir(directory):
                raise ShimError(f"{directory} is not a directory. Check the path.")
            if terragrunt.is_unit(directory):
                args = ["plan", *self.enter_the_unit(directory)]
            decision = self.decision(args)
            binary = decision.binary
            if not binary.version:
                raise ShimError(f"{binary} does not tell its version. Check that it runs.")
        except ShimError as error:
            return report | {
                "findings": [_row("setup", Finding("nothing can run here", str(error)))]
            }
        decision.keep_house(decision.call(parse(args)))
        faults, nearest = checkup.faults(binary)
        found = [("settings", Finding(problem, "")) for problem in decision.problems]
        found += checkup.findings(decision.call(parse(args)))
        return report | {
            "binary": binary.path,
            "product": binary.product,
            "version": binary.version,
            "chosen_by": decision.reason,
            "faults": [{"id": f.id, "summary": f.summary, "fixed_in": v} for f, v in faults],
            "nearest_without_faults": nearest or None,
            "findings": [_row(*item) for item in found],
        }


def _row(source: str, finding: Finding) -> dict[str, Any]:
    problem, advice, edit, upgrades = finding
    return {
        "id": source,
        "problem": problem,
        "advice": advice,
        "repairable": bool(edit or upgrades),
    }


def _print_findings(rows: list[dict[str, Any]]) -> None:
    if rows:
        print()
        print_table(
            ("Found by", "Problem", "What to do"),
            ([r["id"], r["problem"], r["advice"]] for r in rows),
        )


def _print_report(report: dict[str, Any]) -> None:
    print(f"\n{report['directory']}")
    if report["binary"]:
        print("binary: {binary} ({product} {version}, chosen by {chosen_by})".format_map(report))
    if report["faults"]:
        print(f"It has faults that {report['nearest_without_faults']} does not have:\n")
        rows = ([fault["id"], fault["fixed_in"], fault["summary"]] for fault in report["faults"])
        print_table(("Fix", "Gone in", "What the shim does"), rows)
    _print_findings(report["findings"])
    if not report["findings"]:
        print("Nothing is wrong here.")
