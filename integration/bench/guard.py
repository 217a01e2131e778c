"""A harmless guarded apply that adds one resource, against a native apply"""

from integration.bench.timing import against, command, heading, medians, row
from integration.project import Project


def main(root):
    heading("Release", "Resources", "Native", "Guarded", "Bare `plan`, `show`, `apply`")
    for version in ("0.12.31", "1.15.5"):
        for count in (20, 500):
            pets = 'resource "random_pet" "p" {{\n  count = {}\n}}\n'.format
            project = Project(root / f"{version}-{count}", version).applied(pets(count - 1))
            start = {"terraform.tfstate": project.write(pets(count)).read()}
            by_hand = '"$0" plan -out=p && "$0" show -json p && "$0" apply p'
            jobs = [
                command(project, project.bare_path, "apply", "-auto-approve"),
                command(project, project.shim_path, "apply", "-auto-approve"),
                command(project, "sh", "-c", by_hand, project.bare_path),
            ]
            times = medians(jobs, 7, lambda p=project, s=start: p.write(s))
            row(version, count, *(against(seconds, times[0]) for seconds in times))
