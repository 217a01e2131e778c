"""Commands and repairs on real Terraform, against one bare `terraform plan` of the same project"""

import json

from integration import binaries
from integration.bench.timing import against, command, heading, medians, row
from integration.http_backend import HttpBackend
from integration.mirror import Mirror, zipped
from integration.project import Project
from tests.sandbox import TFSHIM, ok

FILE = 'resource "local_file" "f" {\n  filename = "f"\n  content = "x"\n}\n'
COMMANDS = (
    *("install", "uninstall", "env bash", "explain -- plan", "fixes", "history", "versions"),
    *("pin latest", "doctor", "repair", "undo", "moves", "check tfplan"),
)


def _times(root, count):
    many = f'resource "random_pet" "many" {{\n  count = {count}\n}}\n'
    project = Project(root / f"old-{count}", "0.12.31").stale(many)
    stale = {"terraform.tfstate": project.read()}
    ok(project.tfshim("repair"))
    repaired = {"terraform.tfstate": project.read()}
    ok(project.bare("plan", "-out=tfplan"))

    def timed(box, state, *argv, **options):
        return medians([command(box, *argv, **options)], 3, lambda: box.write(state))[0]

    times = {"plan": timed(project, stale, project.bare_path, "plan")}
    for line in COMMANDS:
        state = {"undo": {}, "moves": repaired, "check tfplan": repaired}.get(line, stale)
        status = (1,) if line == "doctor" else (0,)
        times[f"`tfshim {line}`"] = timed(project, state, TFSHIM, *line.split(), statuses=status)
    (project.dir / ".terraform-version").unlink()
    ok(project.write(repaired).shim("state", "rm", "random_id.old"))
    without = {"terraform.tfstate": project.read()}
    times["`tfshim restore`"] = timed(project, without, TFSHIM, "restore", "random_id.old")
    importing = (project.shim_path, "import", "random_integer.new", "5,1,10")
    times["`import-stale-state`"] = timed(project, stale, *importing)

    newer = Project(root / f"new-{count}", "1.3.9").stale(many + FILE)
    (newer.dir / "f").unlink()
    targeted = (newer.shim_path, "apply", "-auto-approve", "-target=local_file.f")
    state = {"terraform.tfstate": newer.read(), "f": "drifted"}
    times["`target-stale-state`"] = timed(newer, state, *targeted)

    with HttpBackend() as http:
        remote = Project(root / f"http-{count}", "0.12.31").write(http.block()).init()
        current = json.loads(project.read()) | {"serial": 99}
        remote.write(stale | {"old": stale["terraform.tfstate"]})
        job = command(remote, remote.shim_path, "state", "push", "-force", "old")
        times["`push-force`"] = medians([job], 3, lambda: setattr(http, "state", current))[0]
    return times


def main(root):
    small, large = _times(root, 10), _times(root, 500)
    heading("Command or fix", "10 resources", "500 resources")
    for name in small:
        row(name, against(small[name], small["plan"]), against(large[name], large["plan"]))

    mirror, project = Mirror(root), Project(root / "get", "1.15.5")
    archive, _ = mirror.publish(
        "1.15.5", zipped({"terraform": binaries.terraform("1.15.5").read_bytes()})
    )
    by_hand = 'curl -s --noproxy "*" -o t.zip "$0" && sha256sum t.zip && unzip -qo t.zip'
    jobs = [
        command(project, "sh", "-c", by_hand, mirror.env["TFSHIM_MIRROR"] + archive),
        command(project, TFSHIM, "get", "1.15.5", **mirror.env),
    ]
    installed = project.home / "tfshim/versions/terraform/1.15.5/terraform"
    baseline, seconds = medians(jobs, 3, lambda: installed.unlink(missing_ok=True))
    print(f"\n`tfshim get` against curl, sha256sum and unzip: {against(seconds, baseline)}")
    mirror.shutdown()
