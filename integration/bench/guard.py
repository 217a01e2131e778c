"""A harmless guarded apply that adds one resource, against a native apply"""

from integration.bench.timing import against, command, heading, medians, row
from integration.project import Project
from tests.sandbox import executable


def main(root):
    heading("Release", "Resources", "Native", "Guarded", "Behind an unknown wrapper")
    for version in ("0.12.31", "1.15.5"):
        for count in (20, 500):
            pets = 'resource "random_pet" "p" {{\n  count = {}\n}}\n'.format
            project = Project(root / f"{version}-{count}", version).applied(pets(count - 1))
            start = {"terraform.tfstate": project.write(pets(count)).read()}
            script = executable(root / "wrapper", f'#!/bin/sh\nexec "{project.bare_path}" "$@"\n')
            jobs = [
                command(project, project.bare_path, "apply", "-auto-approve"),
                command(project, project.shim_path, "apply", "-auto-approve"),
                command(
                    project,
                    project.shim_path,
                    "apply",
                    "-auto-approve",
                    TFSHIM_TERRAFORM=str(script),
                ),
            ]
            times = medians(jobs, 21 if count < 100 else 7, lambda p=project, s=start: p.write(s))
            row(version, count, *(against(seconds, times[0]) for seconds in times))
