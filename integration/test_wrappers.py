"""The guard and the shim's own calls, behind what teams put around Terraform."""

import json

import pytest

from integration import binaries, wrappers
from integration.binaries import TOFU
from integration.cloud_backend import CloudBackend
from integration.project import approval
from integration.wrappers import step_outputs, wrapped
from tests.sandbox import executable, ok

APPLY = ("apply", "-auto-approve")
PET = 'variable "v" {\n  default = "usual"\n}\nresource "random_pet" "db" {}\n'
FORCED = PET.replace("{}", '{\n  prefix = "new"\n}')
MORE = {"more.tf": 'resource "random_pet" "more" {}\n'}


@pytest.mark.parametrize("kind", wrappers.KINDS)
def test_a_destruction_needs_its_code_and_protect_holds(on, http, kind):
    project = wrapped(on("1.15.5").applied(PET + http.block()), kind).write(FORCED + http.block())
    before = http.data
    code = approval(project.shim(*APPLY))
    done = project.shim(*APPLY, TFSHIM_PROTECT="random_pet", TFSHIM_APPROVE=code)
    assert "protected by" in ok(done, 77).stderr and http.data == before
    http.requests.clear()
    assert "1 destroyed" in ok(project.shim(*APPLY, TFSHIM_APPROVE=code)).stdout
    assert http.requests.count("LOCK") == (2 if kind in wrappers.SCRIPTS else 1)
    ok(project.write(PET + http.block()).shim(*APPLY, TFSHIM_APPROVE=code), 77)


@pytest.mark.parametrize("kind", ["setup-action", "cat"])
@pytest.mark.parametrize("version", ["0.12.31", "1.15.5", TOFU])
def test_no_is_no(on, version, kind):
    project = wrapped(on(version).applied(PET), kind).write(MORE)
    before = project.read()
    assert "Apply cancelled" in project.shim("apply", stdin="no\n").stdout
    assert project.read() == before


def test_a_remote_run_behind_the_setup_action(on):
    worker = on("1.15.5").applied(PET)
    with CloudBackend(worker) as cloud:
        project = wrapped(cloud.connect(on("1.15.5").write(PET), "cloud"), "setup-action")
        worker.write(MORE)
        ok(project.shim(*APPLY))
        assert len(worker.ids()) == 2 and "1 added" in step_outputs(project)["stdout"]


@pytest.mark.parametrize("kind", ["setup-action", "tenv"])
def test_a_steps_outputs_have_what_the_user_saw_and_never_the_state(on, http, kind):
    project = wrapped(on("1.15.5").applied(PET + http.block()), kind)
    project.env |= {"GITHUB_OUTPUT": str(project.root / "outputs"), "GITHUB_ACTIONS": "true"}
    done = ok(project.write(MORE).shim(*APPLY))
    assert step_outputs(project) == {"stdout": done.stdout, "stderr": "", "exitcode": "0"}
    done = ok(project.write(FORCED + http.block()).shim(*APPLY), 77)
    assert step_outputs(project) == {"stdout": done.stdout, "stderr": done.stderr, "exitcode": "77"}
    ok(project.shim("taint", "random_pet.db"))
    assert b"tainted" in http.data
    ok(project.tfshim("undo"))
    assert b"tainted" not in http.data and "lineage" not in (project.root / "outputs").read_text()


def test_the_shim_in_the_place_of_the_setup_actions_binary(on):
    project = wrapped(on("1.15.5").applied(PET), "setup-action").write(FORCED)
    ok(project.tfshim("install", "--replace", project.bin / "terraform-bin"))
    for program, status in ((project.bare, 1), (project.shim, 77)):
        assert ok(program(*APPLY), status).stderr.count("TFSHIM_APPROVE") == 1
        assert step_outputs(project)["exitcode"] == "77"


def test_a_look_alike_of_the_setup_action_is_not_gone_round(on):
    project = on("1.15.5").applied(PET.replace("{}", "{\n  prefix = var.v\n}"))
    (project.bin / "terraform-bin").symlink_to(binaries.terraform("1.15.5"))
    ok(wrapped(project, "adds-var-file").shim(*APPLY), 77)


def test_a_wrapper_that_keeps_a_log_never_gets_the_state(on, http):
    project = wrapped(on("1.15.5").applied(PET + http.block()), "tee")
    assert "copies its output" in ok(project.shim("taint", "random_pet.db")).stderr
    assert "lineage" not in (project.home / "log").read_text()


@pytest.mark.parametrize("kind", ["cat", "merged", "prefix"])
def test_a_pull_that_failed_or_was_changed_is_no_empty_state(on, http, kind):
    project = wrapped(on("1.15.5").applied(PET + http.block()), kind)
    http.hook = lambda _: 403 if kind != "prefix" else None
    assert "the state cannot be read" in ok(project.tfshim("doctor"), 1).stdout


@pytest.mark.parametrize("kind", ["cat", "merged"])
def test_a_plan_that_failed_is_a_failure_though_the_wrapper_lost_its_status(on, kind):
    project = wrapped(on("1.15.5").applied(PET), kind).write("resource {")
    done = ok(project.shim(*APPLY), 1)
    assert "Unclosed configuration block" in done.stdout + done.stderr


def test_a_version_that_fails_once(on):
    project = on("1.15.5").applied(PET).write(FORCED)
    real = binaries.terraform("1.15.5")
    (project.bin / "terraform").unlink()
    executable(project.bin / "terraform", f'#!/bin/sh\nmkdir once && exit 1\nexec {real} "$@"\n')
    assert "protected by" in ok(project.shim(*APPLY, TFSHIM_PROTECT="random_pet"), 77).stderr


@pytest.mark.parametrize("kind", ["container", "prefix", "no-version", "tee"])
def test_a_saved_plan_behind_a_wrapper(on, kind):
    project = on("0.13.7").applied(PET).write(FORCED)
    ok(project.bare("plan", "-out=p"))
    done = wrapped(project, kind).shim("apply", "p", TFSHIM_PROTECT="random_pet")
    assert "protected by" in ok(done, 77).stderr


@pytest.mark.parametrize("kind", wrappers.MANAGERS)
def test_a_version_manager_gets_the_users_command_and_none_of_the_shims(on, http, kind):
    project = wrapped(on("1.15.5").applied(PET + http.block()), kind)
    ok(project.shim("taint", "random_pet.db"))
    assert (project.home / "managed").read_text().split() == ["version", "taint"]
    assert len(project.backups()) == 1


def test_real_mise_with_variables_of_its_own(on, http):
    project = on("1.15.5").applied(PET + http.block())
    wrappers.stock(wrappers.mise(project), "1.15.5")
    added = json.dumps("-auto-approve -var=v=hunter2")
    settings = f'[tools]\nterraform = "1.15.5"\n[env]\nTF_CLI_ARGS_apply = {added}\n'
    project.write({"mise.toml": settings} | MORE)
    http.requests.clear()
    assert "1 added" in ok(project.shim("apply")).stdout and http.requests.count("LOCK") == 1
    ok(project.write(FORCED + http.block()).shim("apply"), 77)
