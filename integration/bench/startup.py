"""Start-up, with a binary that does nothing, against a `python -IS` that only execs it"""

import shlex

from integration import binaries
from integration.bench.timing import Idle, against, command, heading, medians, row
from tests.sandbox import TFSHIM, executable


def _after_an_edit(box, name):
    run = command(box, box.shim_path, name)

    def job():
        with open(box.dir / "main.tf", "a") as file:
            file.write("# edited\n")
        run()

    return job


def main(root):
    required = 'terraform {\n  required_version = ">= 1.0"\n}\n'
    edited = Idle(root / "edited", "1.15.5").filled(10, "1.15.5")
    edited.write(required + edited.read("main.tf").decode())
    old, new = Idle(root / "old", "0.12.31"), Idle(root / "new", "1.15.5")
    pinned = Idle(root / "pinned", "1.15.5").filled(10, "1.15.5")
    pinned.write({"../../../.terraform-version": "1.15.5", "../.tfshim.toml": 'guard = "warn"'})
    script = f'#!/bin/sh\nexec {shlex.quote(new.bare_path)} "$@"\n'
    managed = {"TFSHIM_TERRAFORM": str(executable(root / "manager" / "terraform", script))}
    answers = '#!/bin/sh\n[ "$1" != -version ] || echo Terraform v1.15.5\n'
    peer = Idle(root / "peer", "1.15.5").write(
        {"terragrunt.hcl": "", "main.tf": "", ".terraform/x": ""}
    )
    grunt = {"TG_TF_PATH": str(executable(root / "grunt" / "terraform", answers))}
    jobs = {
        "the floor": new.floor,
        "`fmt`, which no fix concerns": command(new, new.shim_path, "fmt"),
        "`state list` on 0.12.31": command(old, old.shim_path, "state", "list"),
        "`fmt` with a pin three directories up": command(pinned, pinned.shim_path, "fmt"),
        "`fmt` behind a version manager": command(new, new.shim_path, "fmt", **managed),
        "`tfshim run fmt`": command(new, TFSHIM, "run", "fmt"),
        "`state show 't.n[a]'`, repaired": command(new, new.shim_path, "state", "show", "t.n[a]"),
        "`plan` on 0.12.31": command(old, old.shim_path, "plan"),
        "`plan` on 1.15.5": command(pinned, pinned.shim_path, "plan"),
        "`plan -target='t.n[a]'`, repaired": command(new, new.shim_path, "plan", "-target=t.n[a]"),
        "`init`": command(new, new.shim_path, "init"),
        "`destroy`": command(pinned, pinned.shim_path, "destroy", "-auto-approve"),
        "`plan` behind a version manager": command(new, new.shim_path, "plan", **managed),
        "`fmt`, first after a `.tf` file changed": _after_an_edit(edited, "fmt"),
        "`plan`, first after a `.tf` file changed": _after_an_edit(edited, "plan"),
        "terragrunt 1.0.6 `plan`": command(peer, binaries.tool("terragrunt"), "plan", **grunt),
    }
    heading("Command", "Time, ratio")
    times = medians(list(jobs.values()), 100)
    for name, seconds in zip(jobs, times, strict=True):
        row(name, against(seconds, times[0]))
