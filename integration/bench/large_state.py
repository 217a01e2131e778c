"""The shim's own share of a repair (0.12.19's pre-flight prune), against 1.15.5's `state pull`"""

import json
import sys

from integration.bench.timing import Idle, against, command, heading, medians, row
from integration.project import Project
from tests.builders import state_of

PEAK = (
    "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _state(megabytes):
    names = (f"module.m{n % 50}.t.r{n // 500}[{n}]" for n in range(megabytes * 720))
    state = state_of(*names, empty=["module.gone.t.a"], writer="0.12.19")
    for resource in state["resources"]:
        for instance in resource["instances"]:
            instance["attributes"] |= {f"attribute_{n}": f"value-{n}" for n in range(30)}
    return json.dumps(state, indent=2)


def main(root):
    heading("State", "`state pull`", "The repair", "Peak memory", "Above an empty state's")
    base = None
    for megabytes in (0, 6, 60):
        start = {"terraform.tfstate": _state(megabytes), "main.tf": ""}
        real = Project(root / f"real{megabytes}", "1.15.5").write(start)
        box = Idle(root / f"idle{megabytes}", "0.12.19").write(start)
        jobs = [
            command(real, real.bare_path, "state", "pull"),
            command(box, box.shim_path, "destroy"),
        ]
        pull, repair = medians(jobs, 3, lambda b=box, s=start: b.write(s))
        assert "module.gone" not in box.read().decode()
        done = box.write(start).run(sys.executable, "-c", PEAK, box.shim_path, "destroy")
        peak, size = int(done.stdout) / 1000, len(start["terraform.tfstate"]) / 1e6
        if base is None:
            base = peak
            continue
        memory = (f"{mb:.0f} MB, {mb / size:.1f}x the file" for mb in (peak, peak - base))
        row(f"{size:.0f} MB", f"{pull * 1000:,.0f} ms", against(repair, pull), *memory)
