"""Patterns in `protect` that protect nothing. One in a shared file need only match somewhere."""

import os
from collections import defaultdict

from tfshim import settings
from tfshim.checkup import stacks
from tfshim.checkup.stack import Remark, Report
from tfshim.fixes import Finding


def judge(reports: dict[str, Report]) -> None:
    """Add a remark to the first report that each such pattern is meant for."""
    meant_for = defaultdict[tuple[str, str], list[Report]](list)
    for directory, report in reports.items():
        origins = settings.origins(directory, "protect") if report.protects else {}
        for pattern in report.protects.keys() & origins.keys():
            meant_for[pattern, origins[pattern]].append(report)
    checked = set(map(os.path.realpath, reports))
    for (pattern, origin), own in sorted(meant_for.items()):
        if any(matches := [report.protects[pattern] for report in own]):
            continue
        problem = f"{pattern!r} in {origin} matches nothing"
        folder = os.path.dirname(origin)
        if None in matches:
            own[0].unchecked.append(Remark("protect", Finding(f"{problem} that could be read", "")))
        elif folder and not checked.issuperset(map(os.path.realpath, stacks.below(folder))):
            reason = f"{problem} here, and the other stacks under {folder} were not looked at"
            own[0].unchecked.append(Remark("protect", Finding(reason, "")))
        else:
            advice = "Compare it with `terraform state list`, and correct or remove it."
            own[0].findings.append(Remark("protect", Finding(problem, advice)))
