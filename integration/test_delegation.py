import os
import re
import signal

import pytest

from integration.terminal import at_terminal, finish, in_background, until
from tests.sandbox import ok

VERSIONS = ["0.11.14", "0.12.31", "1.15.5"]
CONFIG = 'resource "null_resource" "a" {}\noutput "o" {\n  value = "héllo"\n}\n'
SLOW = """
resource "null_resource" "slow" {
  provisioner "local-exec" {
    command = "touch started; exec sleep 30"
  }
}
"""


@pytest.mark.parametrize("version", VERSIONS)
def test_healthy_commands_look_the_same(on, version):
    project = on(version).applied(CONFIG)
    statuses = set()

    def same(*args):
        bare, shim = project.bare(*args), project.shim(*args)
        assert (shim.returncode, shim.stdout) == (bare.returncode, bare.stdout), args
        assert shim.stderr == bare.stderr, args
        statuses.add(shim.returncode)

    def same_on_a_terminal(*args):
        paths = (project.bare_path, project.shim_path)
        bare, shim = (finish(at_terminal(project, path, *args, columns=53)) for path in paths)
        assert shim == bare, args

    for compare in (same, same_on_a_terminal):
        project.write({"more.tf": ""})
        for line in (
            "version",
            "output o",
            "state list",
            "apply -auto-approve",
            "state show no.pe",
        ):
            compare(*line.split())
        project.write({"more.tf": 'resource "null_resource" "b" {\n  count =    1\n}\n'})
        for line in (
            "plan -detailed-exitcode",
            "plan no-such-directory",
            "fmt -check",
            "frobnicate",
        ):
            compare(*line.split())
    assert statuses >= {0, 1, 2, 3}


@pytest.mark.parametrize("version", VERSIONS)
def test_prompts_appear_at_once_and_can_be_answered(on, version):
    project = on(version).write(CONFIG + 'variable "asked" {}\n').init()
    child = at_terminal(project, project.shim_path, "apply")
    for answer in ("x", "yes"):
        child.expect("Enter a value:")
        child.sendline(answer)
    status, output = finish(child)
    assert status == 0 and b"1 added" in output


def stopped_gracefully(project, output):
    assert len(re.findall("Interrupt received", output)) == 1, output
    assert "Two interrupts" not in output
    assert "null_resource.slow" in ok(project.bare("state", "list")).stdout
    assert not list(project.dir.glob(".*.lock.info")) and not list(project.tmp.glob("tfshim-*"))


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("how", ["term", "int-group", "term-then-group"])
def test_a_signal_from_ci_is_one_graceful_interrupt(on, version, how):
    project = on(version).write(SLOW).init()
    process = in_background(project, project.shim_path, "apply", "-auto-approve")
    until((project.dir / "started").exists)
    number = signal.SIGINT if how.startswith("int") else signal.SIGTERM
    if how != "int-group":
        os.kill(process.pid, number)
    if how != "term":
        os.killpg(process.pid, number)
    stopped_gracefully(project, process.communicate()[0])
    assert process.returncode == 1


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("how", ["ctrl-c", "term"])
def test_a_signal_at_a_terminal_is_one_graceful_interrupt(on, version, how):
    project = on(version).write(SLOW).init()
    child = at_terminal(project, project.shim_path, "apply", "-auto-approve")
    until((project.dir / "started").exists)
    child.sendintr() if how == "ctrl-c" else child.kill(signal.SIGTERM)
    status, output = finish(child)
    stopped_gracefully(project, output.decode())
    assert status == 1


def test_bare_0_12_reports_a_cancelled_apply_as_a_success(on):
    project = on("0.12.31").write(SLOW).init()
    process = in_background(project, project.bare_path, "apply", "-auto-approve")
    until((project.dir / "started").exists)
    process.terminate()
    assert "Apply complete!" in process.communicate()[0] and process.returncode == 0


def test_a_provisioner_can_call_terraform_behind_a_version_manager(on):
    project = on("0.12.31").write(
        'resource "null_resource" "a" {\n  provisioner "local-exec" {\n'
        '    command = "terraform version > inner.txt"\n  }\n}\n'
    )
    real = os.readlink(project.init().bare_path)
    os.unlink(project.bare_path)
    project.write({"../bin/terraform": f'#!/bin/sh\nexec "{real}" "$@"\n'})
    os.chmod(project.bare_path, 0o755)
    ok(project.shim("apply", "-auto-approve"))
    assert project.read("inner.txt").startswith(b"Terraform v0.12.31")
