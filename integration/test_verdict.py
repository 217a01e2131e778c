"""The guard's verdict on real plans, by each of the ways that lead to it."""

import json
import re

import pytest

from integration import wrappers
from integration.binaries import TOFU
from integration.project import approval
from integration.terminal import at_terminal, finish
from tests.sandbox import ok

APPLY = ("apply", "-auto-approve")
PET = 'resource "random_pet" "{}" {{\n  keepers = {{\n    v = "{}"\n  }}\n}}\n'.format
# Its id stays the same, as a table's is always its name.
SEEDED = """resource "random_integer" "n" {{
  min = 1
  max = 9
  seed = "s"
  keepers = {{ v = {} }}
}}
""".format
NULLS = 'resource "null_resource" "n" {{\n  count = {}\n}}\n'.format
PROVISIONED = """resource "null_resource" "p" {{
  triggers = {{
    v = "{}"
  }}
  provisioner "local-exec" {{
    {}
    command = "touch provisioned"
  }}
}}
""".format


def code_in(text):
    return re.search(r"TFSHIM_APPROVE=(\S+)", text)[1]


def saved(project, *args):
    ok(project.bare("plan", "-out=p", *args))
    return project


def as_json(project):
    return project.write({"p.json": ok(project.bare("show", "-json", "p")).stdout})


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.3.9", "1.15.5", TOFU])
def test_one_code_from_plan_to_apply(on, version):
    project = on(version).applied(PET("db", 1)).write(PET("db", 2))
    bare, planned = project.bare("plan", "-out=p"), ok(project.shim("plan", "-out=p"))
    assert planned.stdout == bare.stdout and "generated name" in planned.stderr
    code, before = code_in(planned.stderr), project.read()
    assert approval(project.shim(*APPLY)) == approval(project.shim("apply", "p")) == code
    assert code_in(ok(project.tfshim("check", "p"), 77).stdout) == code
    assert project.read() == before

    project.write({"other.tf": PET("other", 1)})
    ok(project.shim(*APPLY, "-target=random_pet.other"))  # a colleague's change comes first
    project.write({".tfshim.toml": f'approve = ["{code}"]'})
    assert ok(project.shim("plan", "-out=p")).stderr == ""
    assert "spent" not in project.tfshim("doctor").stdout
    assert "1 destroyed" in ok(project.shim("apply", "p")).stdout

    elsewhere = {"TFSHIM_HOME": str(project.root / "another machine")}
    assert approval(project.write(PET("db", 3)).shim(*APPLY, **elsewhere)) != code
    assert f"spent: {code}" in ok(project.tfshim("doctor", **elsewhere), 1).stdout


def test_a_code_is_for_one_object_even_if_the_next_looks_the_same(on):
    project, twin = (on("1.15.5").applied(SEEDED(1)).write(SEEDED(2)) for _ in range(2))
    code = approval(project.shim(*APPLY))
    ok(twin.shim(*APPLY, TFSHIM_APPROVE=code), 77)
    ok(project.bare("workspace", "new", "-state=terraform.tfstate", "copy"))
    ok(project.shim(*APPLY, TFSHIM_APPROVE=code), 77)
    ok(project.bare("workspace", "select", "default"))
    ok(project.shim("apply", stdin="no\n", TFSHIM_APPROVE=code), 1)
    ok(project.shim(*APPLY, TFSHIM_APPROVE=code))
    new_home = str(project.root / "a new runner")
    ok(project.write(SEEDED(3)).shim(*APPLY, TFSHIM_APPROVE=code, TFSHIM_HOME=new_home), 77)
    ok(project.write(SEEDED(1)).bare(*APPLY))  # now it is the same in every attribute
    second = approval(project.write(SEEDED(2)).shim(*APPLY, TFSHIM_APPROVE=code))
    ok(project.shim(*APPLY, TFSHIM_APPROVE=second, TFSHIM_HOME=str(project.root / "a runner")))


def test_a_code_for_one_taint_does_not_fit_the_next(on):
    project = on("1.15.5").applied(SEEDED(1))
    ok(project.bare("taint", "random_integer.n"))
    code = approval(project.shim(*APPLY))
    ok(saved(project).shim("apply", "p", TFSHIM_APPROVE=code))
    ok(project.bare("taint", "random_integer.n"))
    ok(project.shim(*APPLY, TFSHIM_APPROVE=code, TFSHIM_HOME=str(project.root / "runner")), 77)


def test_an_apply_that_fails_before_it_destroys_leaves_the_code_unspent(on):
    project = on("1.15.5").applied(PET("db", 1))
    failing = 'provisioner "local-exec" {\n when = destroy\n command = "test -f ready"\n}\n}\n'
    project.write(PET("db", 2).removesuffix("}\n") + failing + PET("other", 1))
    code = approval(project.shim(*APPLY))
    ok(project.shim(*APPLY, TFSHIM_APPROVE=code), 1)
    assert (
        "1 destroyed" in ok(project.write({"ready": ""}).shim(*APPLY, TFSHIM_APPROVE=code)).stdout
    )


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_check_needs_no_binary_for_a_plans_json(on, version):
    project = as_json(saved(on(version).applied(PET("db", 1)).write(PET("db", 2))))
    alone = {"cwd": project.home, "PATH": str(project.tmp)}
    path = project.dir / "p.json"
    verdict = json.loads(ok(project.tfshim("check", "--json", path, **alone), 77).stdout)
    assert [row["address"] for row in verdict["refused"]] == ["random_pet.db"]
    page = ok(
        project.tfshim("check", "--markdown", "-", stdin=path.read_bytes(), **alone), 77
    ).stdout
    assert "| replace | random_pet.db |" in page and f'approve = ["{verdict["code"]}"]' in page
    ok(project.tfshim("check", path, TFSHIM_APPROVE=approval(project.shim(*APPLY)), **alone))
    ok(project.shim("apply", "p", TFSHIM_APPROVE=verdict["code"]))
    project.write({"state.json": project.bare("show", "-json").stdout})
    for wrong in ("state.json", "main.tf", "terraform.tfstate", "missing"):
        assert wrong in ok(project.tfshim("check", wrong), 1).stderr


@pytest.mark.parametrize("version", ["1.3.9", "1.15.5", TOFU])
def test_a_refusal_is_in_the_event_stream_and_the_job_summary(on, version):
    project = on(version).applied(PET("db", 1)).write(PET("db", 2))
    code = code_in(ok(project.shim("plan", "-json", "-out=p")).stderr)
    for args in (APPLY, ("apply", "-json", "p")):
        summary = project.write({"summary": ""}).dir / "summary"
        done = ok(
            project.shim(*args, *["-json"] * (args == APPLY), GITHUB_STEP_SUMMARY=str(summary)), 77
        )
        first, last = map(json.loads, done.stdout.splitlines())
        assert (first["type"], last["type"], last["@level"]) == ("version", "diagnostic", "error")
        assert code in last["diagnostic"]["detail"] and code in summary.read_text()


def test_a_saved_plan_is_left_to_a_person_at_a_terminal(on):
    project = saved(on("1.15.5").applied(PET("db", 1)).write(PET("db", 2)))
    assert finish(at_terminal(project, project.shim_path, "apply", "p", CI="true"))[0] == 77
    assert finish(at_terminal(project, project.shim_path, "apply", "p"))[0] == 0


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5", TOFU])
def test_a_destroy_is_asked_for_only_as_far_as_its_targets(on, version):
    user = 'resource "random_pet" "app" {\n  prefix = "${random_pet.db.id}"\n}\n'
    project = on(version).applied(PET("db", 1) + user)
    before, target = project.read(), "-target=random_pet.db"
    refusal = ok(project.shim("destroy", "-auto-approve", target), 77).stderr
    assert "1 object" in refusal and "random_pet.app" in refusal
    if version != "0.11.14":  # its plans cannot be skimmed for their targets
        assert approval(saved(project, "-destroy", target).shim("apply", "p")) == code_in(refusal)
    ok(project.shim("destroy", "-auto-approve", "-target=random_pet.app"))
    saved(project.write({"terraform.tfstate": before}), "-destroy")
    if not project.before("0.12"):
        ok(as_json(project).tfshim("check", "p.json"))
    assert "2 destroyed" in ok(project.shim("apply", "p")).stdout


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_a_plan_that_empties_the_state_is_no_destroy(on, version):
    counted = (
        'variable "n" {\n  default = 1\n}\nresource "random_pet" "a" {\n  count = "${var.n}"\n}\n'
    )
    project = saved(on(version).applied(counted), "-var=n=0")
    ok(project.shim("apply", "p"), 77)
    if not project.before("0.12"):
        ok(as_json(project).tfshim("check", "p.json"), 77)
    ok(project.shim("plan", "-destroy", "-out=p"))
    assert "1 destroyed" in ok(project.shim("apply", "p")).stdout


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_a_destroy_provisioner_in_a_module(on, version):
    when = 'when = "destroy"' if version == "0.11.14" else "when = destroy"
    calling = 'module "data" {\n  source = "./m"\n}\n'
    project = on(version).applied({"main.tf": calling, "m/main.tf": PROVISIONED(1, when)})
    assert (
        "provisioner"
        in ok(project.write({"m/main.tf": PROVISIONED(2, when)}).shim(*APPLY), 77).stderr
    )
    saved(project)
    if not project.before("0.12"):
        ok(as_json(project).tfshim("check", project.dir / "p.json", cwd=project.home), 77)
        project.write({"m/main.tf": PROVISIONED(2, "")})  # the plan has its own configuration
    ok(project.shim("apply", "p"), 77)
    assert not (project.dir / "provisioned").exists()
    assert "1 destroyed" in ok(project.write({"m/main.tf": PROVISIONED(2, "")}).shim(*APPLY)).stdout


@pytest.mark.parametrize("version", ["0.11.14", "1.15.5"])
def test_most_of_a_state(on, version):
    project = on(version).applied(NULLS(24)).write(NULLS(12))
    assert "most of the state" in ok(project.shim(*APPLY), 77).stderr
    ok(saved(project).shim("apply", "p"), 77)
    assert "11 destroyed" in ok(project.write(NULLS(13)).shim(*APPLY)).stdout


def test_a_removed_block_and_a_saved_request_count_as_asked_for(on):
    project = on("1.15.5").applied(PET("a", 1) + PET("ab", 1))
    ok(project.bare("taint", "random_pet.a"))
    ok(saved(project).shim("apply", "p"), 77)
    ok(project.shim("plan", "-out=p", "-replace=random_pet.a"))
    ok(project.shim("apply", "p"))
    ok(saved(project, "-replace=random_pet.ab").shim("apply", "p"))
    before, removed = project.read(), "removed {\n  from = random_pet.a\n}\n"
    assert "1 object" in ok(project.write(removed).shim(*APPLY), 77).stderr
    ok(saved(project.write(removed + PET("ab", 1))).shim("apply", "p"))
    assert "1 destroyed" in ok(project.write({"terraform.tfstate": before}).shim(*APPLY)).stdout


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
@pytest.mark.parametrize(("value", "is_one"), [(1, True), (2, False)])
def test_only_a_rename_is_called_one(on, version, value, is_one):
    project = saved(on(version).applied(PET("old", 1)).write(PET("new", value)))
    for args in (APPLY, ("apply", "p")):
        assert ("rename" in ok(project.shim(*args), 77).stderr) is is_one
    assert ("rename" in ok(project.shim("plan")).stderr) is is_one


@pytest.mark.parametrize("kind", ["cat", "merged", "setup-action"])
def test_saved_plans_codes_and_protect_behind_a_wrapper(on, kind):
    project = saved(on("1.15.5").applied(PET("db", 1)).write(PET("db", 2)))
    before = wrappers.wrapped(project, kind).read()
    code = approval(project.shim("apply", "p"))
    ok(project.shim("state", "rm", "random_pet.db", TFSHIM_PROTECT="random_pet"), 77)
    assert project.read() == before
    assert "1 destroyed" in ok(project.shim("apply", "p", TFSHIM_APPROVE=code)).stdout
    ok(project.write(PET("db", 3)).shim(*APPLY, TFSHIM_APPROVE=code), 77)
