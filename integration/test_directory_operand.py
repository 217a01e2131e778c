"""`plan DIR` and the rest on today's releases, with 0.13.7 as the oracle."""

import json
import shutil
from pathlib import Path

import pytest

from integration.binaries import TOFU
from integration.project import RANDOM_2, RANDOM_3, Project, approval
from integration.terminal import in_background, until
from tests.sandbox import notes, ok

NEW = "1.15.5"
APPLY = ("apply", "-auto-approve")
PET = 'resource "random_pet" "{}" {{\n  prefix = "{}"\n}}\n'.format
JOB = [
    "init {dir}",
    "get -update=true {dir}",
    "validate {dir}",
    "workspace new staging {dir}",
    "plan -var-file=flag.tfvars -out=saved {dir}",
    "show saved",
    "apply saved",
    "workspace list",
    "state mv random_pet.kept random_pet.away",
    "state mv random_pet.away random_pet.kept",
    "plan -detailed-exitcode -var-file flag.tfvars ./infra/",
    "graph {dir}",
    "providers {dir}",
]


def files(project):
    """All but what the release keeps for itself."""
    names = (str(p.relative_to(project.dir)) for p in project.dir.rglob("*") if p.is_file())
    return sorted(n for n in names if not n.startswith(".terraform") and not n.endswith(".backup"))


def observed(project, run, spelling):
    stack = Path(__file__).with_name("pipeline") / "operand"
    shutil.copytree(stack, project.dir, dirs_exist_ok=True)
    for step in JOB:
        ok(run(*step.format(dir=spelling.format(project.dir)).split()))
    seen = {
        "outputs": json.loads(ok(run("output", "-json", "seen")).stdout),
        "console": ok(run("console", "infra", stdin='path.cwd == abspath(".")\n')).stdout,
        "objects": ok(run("state", "list")).stdout,
        "workspace": ok(run("workspace", "show")).stdout,
        "written": [project.read(n).decode() for n in ("provisioned.txt", "infra/out/staging.txt")],
        "files": files(project),
    }
    return json.loads(json.dumps(seen).replace(str(project.dir), "HERE"))


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("oracle"), "0.13.7")
    return project, observed(project, project.bare, "{}/infra/")


@pytest.mark.parametrize(("version", "spelling"), [(NEW, "{}/infra/"), (TOFU, "common/../infra")])
def test_all_that_can_be_observed_is_the_same(on, oracle, version, spelling):
    project = on(version)
    assert observed(project, project.shim, spelling) == oracle[1]
    assert oracle[1]["outputs"]["variables"] == ["here"] * 3
    assert oracle[1]["outputs"]["paths"] == ["infra", "infra", "HERE", "HERE/infra"]
    ok(project.bare("plan", "infra"), 1)


def test_a_stack_that_0_13_applied_plans_clean(oracle):
    project = oracle[0].use(NEW)
    ok(project.shim("init", "infra"))
    ok(project.shim("plan", "-detailed-exitcode", "-var-file=flag.tfvars", "infra"))


@pytest.fixture
def remote(on, http):
    project = on(NEW).write({"infra/main.tf": PET("a", "one"), "infra/backend.tf": http.block()})
    ok(project.shim("init", "infra"))
    ok(project.shim(*APPLY, "infra"))
    return project


def test_the_guard_the_backups_and_other_fixes_work_on_top(remote, http):
    first = http.state["resources"]
    ok(remote.shim("state", "rm", "random_pet.a"))
    assert "restored" in ok(remote.tfshim("undo")).stdout
    ok(remote.shim("state", "rm", "random_pet.a"))
    assert "not in the configuration" not in ok(remote.tfshim("restore", "random_pet.a")).stdout
    assert http.state["resources"] == first

    remote.write({"infra/main.tf": PET("a", "two")})
    ok(remote.shim(*APPLY, "infra"), 77)
    ok(remote.shim(*APPLY, "-json", "infra"), 77)
    assert "[dot-split]" in ok(remote.shim("plan", "-out=tf", ".plan", "infra")).stderr
    code = approval(remote.shim("apply", "tf.plan"))
    remote.write({"infra/.tfshim.toml": 'protect = "random_pet"'})
    ok(remote.shim("apply", "tf.plan", TFSHIM_APPROVE=code), 77)
    ok(remote.shim("destroy", "-force", "infra"), 77)
    ok(remote.shim("state", "rm", "random_pet.a"), 77)
    assert http.state["resources"] == first

    shutil.rmtree(remote.dir / "infra")  # a later job may get only the plan and .terraform
    assert "kept a copy" in ok(remote.shim("apply", "tf.plan", TFSHIM_APPROVE=code)).stderr
    assert files(remote) == ["tf.plan"]


def test_errors_name_the_users_own_files(on):
    late = (
        'resource "terraform_data" "a" {}\noutput "o" {\n  value = file(terraform_data.a.id)\n}\n'
    )
    project = on(NEW).write({"my infra/late.tf": late})
    ok(project.shim("plan", "-out=p", "my infra"))
    failures = [(project.shim("apply", "p"), "my infra/late.tf line 3")]
    project.write({"my infra/wrong.tf": "\nlocals {\n  a = path.module\n  b = var.no\n}\n"})
    failures += [(project.shim(*APPLY, "my infra"), "my infra/wrong.tf line 4")]
    failures += [(project.shim("plan", "-json", "my infra"), '"filename":"my infra/wrong.tf"')]
    project.write({"my infra/wrong.tf": "locals {\n  a = path.module +\n"})
    failures += [(project.shim("init", "my infra"), "my infra/wrong.tf line 2")]
    for done, place in failures:
        said = ok(done, 1).stdout + done.stderr
        assert place in said and "tfshim-0" not in said, said


def test_two_commands_at_once(on):
    waits = "touch started; terraform state list -state=b; until [ -e go ]; do sleep 0.05; done"
    provisioner = f'provisioner "local-exec" {{\n  command = "{waits}"\n}}'
    project = on(NEW).write({"a/main.tf": f'resource "terraform_data" "a" {{\n{provisioner}\n}}\n'})
    project.write({"other/main.tf": 'resource "terraform_data" "other" {}\n'})
    first = in_background(project, project.shim_path, *APPLY, "-state=first", "a")
    try:
        until((project.dir / "started").exists)
        assert "terraform_data.a" in ok(project.shim("plan", "a")).stdout
        for operand in (["other"], []):
            refused = ok(project.shim(*APPLY, "-lock-timeout=0s", *operand), 77)
            assert "another command is running" in refused.stderr
        second = in_background(project, project.shim_path, *APPLY, "-state=second", "other")
        assert "waiting up to" in second.stdout.readline()
    finally:
        project.write({"go": ""})
        first.communicate()
    second.communicate()
    assert (first.returncode, second.returncode) == (0, 0)
    names = [[r["name"] for r in project.state(n)["resources"]] for n in ("first", "second")]
    assert names == [["a"], ["other"]]
    assert files(project) == ["a/main.tf", "first", "go", "other/main.tf", "second", "started"]


def test_a_state_of_0_11_is_repaired_from_where_its_job_runs(on):
    project = on("0.11.14").write({"infra/main.tf": PET("a", "one") + RANDOM_2})
    ok(project.bare("init", "infra"))
    ok(project.bare(*APPLY, "infra"))
    assert "then `terraform init infra`" in ok(project.use(NEW).shim("init", "infra"), 1).stderr
    ok(project.tfshim("repair", "--yes"))
    ok(project.shim("init", "infra"))
    ok(project.shim("plan", "-detailed-exitcode", "infra"))


def test_import_finds_the_modules_that_init_recorded(on):
    integer = 'resource "random_integer" "n" {\n  min = 1\n  max = 9\n}\n'
    project = on(NEW).write({"infra/m/main.tf": integer})
    project.write({"infra/main.tf": 'module "m" {\n  source = "./m"\n}\n'})
    ok(project.shim("init", "infra"))
    line = ("import", "-config=infra", "module.m.random_integer.n", "5,1,9")
    ok(project.bare(*line), 1)
    assert len(notes(ok(project.shim(*line)))) == 1
    ok(project.shim("plan", "-detailed-exitcode", "infra"))


def test_two_directories_with_different_providers_in_turn(on):
    project = on("1.15.5")
    for name, pin in (("a", RANDOM_3), ("b", RANDOM_2)):
        project.write({f"{name}/main.tf": pin + 'resource "random_pet" "p" {}'})
        ok(project.shim("init", name))
        ok(project.shim("apply", "-auto-approve", f"-state={name}.tfstate", name))
    project.write({".terraform.lock.hcl": project.read(".terraform.lock.hcl") + b"# the user's\n"})
    ok(project.shim("init", "a"), 1)
