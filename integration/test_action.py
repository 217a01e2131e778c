"""The GitHub Action, with a stand-in for the archive. `make test-dist` runs it with a real one."""

import hashlib
import os
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

import tfshim
from integration import binaries, runner
from integration.binaries import TOFU
from integration.mirror import SMALL, Mirror
from integration.test_managers import activated
from integration.wrappers import step_outputs, wrapped
from tests.sandbox import TFSHIM, executable, ok
from tfshim.handover import TRIPWIRE

NAME = f"tfshim-{tfshim.__version__}-linux-{platform.machine()}.tar.gz"
PET = 'resource "random_pet" "db" {}\n'
FORCED = PET.replace("{}", '{\n  prefix = "new"\n}')
APPLY = "tfshim doctor --ci && terraform apply -auto-approve"


@pytest.fixture
def archive(tmp_path):
    executable(tmp_path / "packed/tfshim/bin/tfshim", f'#!/bin/bash\nexec {TFSHIM} "$@"\n')
    name = tmp_path / NAME.removesuffix(".tar.gz")
    return Path(shutil.make_archive(str(name), "gztar", tmp_path / "packed"))


def test_the_action_and_the_release_workflow_pass_actionlint(on):
    project = on("1.15.5")
    checkout = runner.check_out(project)
    steps = (
        "      - id: shim\n        uses: ./shims/action\n        with:\n          version: 1.2.3\n"
    )
    steps += "      - run: echo '${{ steps.shim.outputs.history }}'\n"
    workflow = f"on: push\njobs:\n  apply:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
    for text, status in ((workflow, 0), (workflow.replace("version:", "typo:"), 1)):
        project.write({checkout / ".github/workflows/ci.yml": text, checkout / ".git/HEAD": ""})
        ok(project.run(binaries.tool("actionlint"), cwd=checkout), status)


@pytest.mark.parametrize("order", ["before", "after"])
def test_before_or_after_setup_terraform(on, archive, order):
    project = wrapped(on("1.15.5").applied(PET), "setup-action").write(FORCED)
    ok(runner.action(project, runner.check_out(project), ARCHIVE=str(archive)))
    if order == "before":
        runner.add_path(project, project.bin)
    before = project.read()
    ok(project.run("bash", "-ec", APPLY), 77)
    assert step_outputs(project)["exitcode"] == "77"
    # No other shell reads BASH_ENV.
    done = project.run("sh", "-ec", "terraform apply -auto-approve")
    assert TRIPWIRE in ok(done, 1).stderr if order == "before" else ok(done, 77)
    assert project.read() == before
    assert "1 destroyed" in ok(project.run("bash", "-ec", "terraform destroy -auto-approve")).stdout


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", TOFU])
def test_the_tripwire_stops_every_release_but_not_through_the_shim(on, version):
    project = on(version).write('output "o" {\n  value = "1"\n}\n')
    tripwire = {"TF_CLI_ARGS_apply": f"-auto-approve {TRIPWIRE}"}
    ok(project.bare("apply", **tripwire), 1)
    assert not (project.dir / "terraform.tfstate").exists()
    assert "Apply complete" in ok(project.shim("apply", **tripwire)).stdout


def test_the_jobs_own_variables_stay_also_when_it_runs_twice(on, archive):
    project = on("1.15.5").standin("1.15.5").write({"../home/ours.sh": "export OURS=read\n"})
    own = {"BASH_ENV": "~/ours.sh", "TF_CLI_ARGS_apply": "-var='a=b c'"}
    project.env |= own
    checkout = runner.check_out(project)
    for _ in range(2):
        ok(runner.action(project, checkout, ARCHIVE=str(archive)))
    ok(project.run("bash", "-ec", "terraform fmt"))
    seen = project.calls()[-1]["env"]
    assert seen.items() >= (own | {"OURS": "read"}).items() and "TF_CLI_ARGS_destroy" not in seen


def test_the_released_archive_is_downloaded_and_checked(on, archive, tmp_path):
    project = on("1.15.5")
    checkout, checksum = runner.check_out(project), hashlib.sha256(archive.read_bytes()).hexdigest()
    with Mirror(tmp_path) as mirror:
        env = mirror.env | {"GITHUB_SERVER_URL": mirror.env["TFSHIM_MIRROR"], "REPOSITORY": "o/r"}

        def failure(**more):
            return ok(runner.action(project, checkout, **env | more), 1).stdout

        assert "::error::tfshim: cannot download" in failure()
        release = f"/o/r/releases/download/v{tfshim.__version__}"
        mirror.files[f"{release}/{NAME}"] = archive.read_bytes()
        for listed in (f"{'0' * 64}  {NAME}\n", f"{checksum}  another\n"):
            mirror.files[f"{release}/SHA256SUMS"] = listed.encode()
            assert "does not match its checksum" in failure()
        mirror.files[f"{release}/SHA256SUMS"] += f"{checksum}  {NAME}\n".encode()
        assert "does not match its checksum" in failure(SHA256="0" * 64)
        assert "does not exist" in failure(ARCHIVE="typo.tar.gz")
        assert not (project.tmp / "tfshim/bin/terraform").exists()

        mirror.publish("1.2.3", SMALL)
        ok(runner.action(project, checkout, **env, VERSION="~> 1.2"))
    assert "v1.2.3" in ok(project.run("bash", "-ec", "tfshim doctor --ci")).stdout


@pytest.mark.parametrize("other", ["mise", "setup-action"])
def test_the_version_input_holds_beside_other_set_ups(on, archive, tmp_path, other):
    project = on("1.15.5")
    activated(project, "1.15.5") if other == "mise" else wrapped(project, other)
    with Mirror(tmp_path) as mirror:
        mirror.publish("1.2.3", SMALL)
        inputs = {"ARCHIVE": str(archive), "VERSION": "1.2.3"}
        ok(runner.action(project, runner.check_out(project), **mirror.env | inputs))
    assert "v1.2.3" in ok(project.run("bash", "-ec", "terraform version")).stdout
    assert ("TFSHIM_TERRAFORM" in project.env) == (other == "mise")


def test_with_no_archive_it_installs_the_checkout_with_python(on):
    project = on("1.15.5")
    # pip needs this machine's own settings to reach its index.
    env = {
        n: v for n, v in os.environ.items() if re.match(r"PIP_|SSL_|.*_(proxy|PROXY|BUNDLE)$", n)
    }
    env |= {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "HOME": os.path.expanduser("~")}
    ok(runner.action(project, runner.check_out(project), **env))
    assert "v1.15.5" in ok(project.run("bash", "-ec", "tfshim doctor --ci")).stdout
