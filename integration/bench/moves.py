"""400 moves from count to for_each on local state, and pairing"""

import gc
import time

from integration.bench.timing import against, command, heading, medians, row
from integration.project import Project
from tests.sandbox import TFSHIM
from tfshim.invocation.address import parse
from tfshim.moves.pairing import Candidate, pair

COUNT = 400
CONFIG = 'resource "null_resource" "r" {{\n  {}\n  triggers = {{ n = "${{{}}}" }}\n}}\n'.format


def main(root):
    heading("Release", "One `plan`", "400 `state mv` calls", "`--from --apply`", "Found, `--apply`")
    for version in ("0.12.31", "1.15.5"):
        project = Project(root / version, version).applied(
            CONFIG(f"count = {COUNT}", "count.index")
        )
        pairs = [(f"null_resource.r[{n}]", f'null_resource.r["k{n}"]') for n in range(COUNT)]
        keys = f'for_each = {{ for n in range({COUNT}) : "k${{n}}" => n }}'
        project.write({"main.tf": CONFIG(keys, "each.value"), "m": "\n".join(map(" ".join, pairs))})
        start = {"terraform.tfstate": project.read()}
        began = time.perf_counter()
        for move in pairs:
            command(project, project.bare_path, "state", "mv", "-backup=b", *move)()
        one_by_one = time.perf_counter() - began
        jobs = [
            command(project, TFSHIM, "moves", "--apply", *more) for more in (["--from", "m"], [])
        ]
        planning = command(project, project.bare_path, "plan")
        plan, *times = medians([planning, *jobs], 5, lambda p=project, s=start: p.write(s))
        project.assert_clean()
        row(version, *(against(seconds, plan) for seconds in (plan, one_by_one, *times)))

    gc.disable()  # as in the shim
    small, large = medians([_pairing(500), _pairing(5000)], 9)
    print(
        f"\nPairing 500: {small * 1000:.0f} ms. 5,000: {large * 1000:.0f} ms, {large / small:.1f}x."
    )


def _pairing(count):
    def values(n):
        return {"ami": "a", "tags": {"Name": f"n{n}"}, "disk": [{"size": n % 7, "id": None}]}

    unknown = {"id": True, "disk": [{"id": True}]}
    old = [Candidate(parse(f"t.a[{n}]"), values(n) | {"id": n}) for n in range(count)]
    new = [Candidate(parse(f't.a["{n}"]'), values(n), unknown) for n in range(count)]

    def job():
        assert len(pair(old, new).pairs) == count

    return job
