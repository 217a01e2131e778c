"""`tfshim doctor` over a repository of small stacks, on Terraform 1.15.5"""

from integration.bench.timing import against, command, heading, medians, row
from integration.project import Project
from tests.sandbox import TFSHIM


def main(root):
    jobs = {}
    for count in (10, 200):
        project = Project(root / str(count), "1.15.5").applied('resource "terraform_data" "a" {}')
        own = {name: project.read(name) for name in ("main.tf", "terraform.tfstate")}
        project.write({f"all/{n}/{name}": own[name] for n in range(count) for name in own})
        jobs[count] = command(project, TFSHIM, "doctor", "all")
    heading("Stacks", "Time, ratio")
    times = medians(list(jobs.values()), 3)
    for count, seconds in zip(jobs, times, strict=True):
        row(count, against(seconds, times[0]))
