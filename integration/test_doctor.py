import fcntl
import json
import re

import pytest

from integration import servers
from integration.project import approval
from tests.builders import state_of
from tests.sandbox import ok
from tfshim.binary import version_numbers

CONFIG = 'resource "null_resource" "a" {\n  for_each = toset(["x"])\n}\n'


def found(done):
    report = json.loads(done.stdout)
    return [sorted(f["id"] for f in each["findings"]) for each in report["directories"]]


def test_doctor_finds_and_repair_mends(on):
    project = on("0.12.31").stale(CONFIG + 'resource "null_resource" "s" {\n  count = 2\n}\n')
    state = project.state()
    by_name = {entry["name"]: entry for entry in state["resources"]}
    by_name["a"]["each"] = "list"
    del by_name["s"]["instances"][0]["index_key"]
    state["resources"] += state_of(empty=["module.gone.null_resource.a"])["resources"]
    project.write(
        {"terraform.tfstate": state, "healthy/main.tf": "", "bad/.tfshim.toml": "alow = []"}
    )
    project.write({"bad/terraform.tfstate": "{", "bad/a.auto.tfvars": "x = 1".encode("utf-16")})

    done = ok(project.tfshim("doctor", "--json", ".", "healthy", "bad", "missing"), 1)
    mendable = ["leftover-module", "stale-attributes", "state-mv-source", "wrong-each"]
    assert found(done) == [mendable, [], ["auto-file-encoding", "settings", "state"], ["setup"]]
    assert ok(project.tfshim("repair", "--dry-run")).stdout.count("would repair") == 4
    assert project.state() == state

    ok(project.tfshim("repair"))
    assert found(ok(project.tfshim("doctor", "--json"))) == [[], []]
    assert "1 to add, 0 to change, 0 to destroy" in project.bare("plan", "-no-color").stdout


def test_a_shim_that_is_not_first_on_path_and_an_errored_state(on):
    project = on("1.15.5").write({"errored.tfstate": state_of("t.a", writer="1.15.5")})
    done = ok(project.tfshim("doctor", "--json", PATH=f"{project.bin}:{project.shims}"), 1)
    assert found(done) == [["errored-state"]]
    assert "export PATH=" in json.loads(done.stdout)["findings"][0]["advice"]
    ok(project.tfshim("repair"), 1)
    args = ("apply", "-auto-approve")
    ok(project.write("").shim(*args, TFSHIM_APPROVE=approval(project.shim(*args))))


def remarks(done, part="findings"):
    (report,) = json.loads(done.stdout)["directories"]
    return {(each["id"], *each["workspaces"]) for each in report[part]}


@pytest.mark.parametrize("version", ["0.11.14", "1.15.5"])
def test_every_workspace_is_checked(on, version):
    project = on(version).applied('resource "null_resource" "a" {}')
    assert "Nothing is wrong here" in ok(project.tfshim("doctor")).stdout
    sound = project.read()
    ok(project.bare("taint", "null_resource.a"))
    tainted = project.read()
    orphaned = re.sub(rb'("provider": ".*)"', rb'\1.gone"', sound).replace(b'a"', b'b"')
    states = {"empty": b"", "tainted": tainted, "orphaned": orphaned, "held": sound, "sound": sound}
    states["blank"] = b"\n"
    project.write(
        {f"terraform.tfstate.d/{name}/terraform.tfstate": s for name, s in states.items()}
    )
    project.write({"terraform.tfstate": sound})
    before = {path: path.read_bytes() for path in project.dir.rglob("*.tfstate")}
    with open(project.dir / "terraform.tfstate.d/held/terraform.tfstate", "r+") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        done = ok(project.tfshim("doctor", "--json"), 1)
    expected = {("state", "empty"), ("tainted", "tainted"), ("plan", "orphaned"), ("lock", "held")}
    assert remarks(done) == expected | {("state", "blank")}
    (advice,) = (
        f["advice"]
        for f in json.loads(done.stdout)["directories"][0]["findings"]
        if f["id"] == "tainted"
    )
    assert "`env TF_WORKSPACE=tainted terraform untaint null_resource.a`" in advice
    assert before == {path: path.read_bytes() for path in project.dir.rglob("*.tfstate")}


def test_a_remote_state_that_is_locked_or_out_of_reach(on, http):
    project = on("1.15.5").write({"backend.tf": http.block()}).applied(CONFIG)
    http.requests = []
    assert "Nothing is wrong here" in ok(project.tfshim("doctor")).stdout
    assert "POST" not in http.requests and http.lock is None
    http.lock = b'{"ID": "abc-1"}'
    assert "force-unlock abc-1" in ok(project.tfshim("doctor"), 1).stdout
    http.hook = lambda method: 403
    done = ok(project.tfshim("doctor", "--json"), 1)
    assert ("state", "default") in remarks(done) and remarks(done, "unchecked")


def test_what_could_not_be_checked_is_never_called_sound(on):
    project = on("1.15.5").write(CONFIG + 'variable "size" {}')
    project.write({"default.tfvars": "size = 1"})
    variables = ("--", "-var-file={workspace}.tfvars")
    for reason, args in (("needs variables", ()), ("terraform init", variables)):
        said = ok(project.tfshim("doctor", *args)).stdout
        assert reason in said and "Nothing is wrong" not in said
    assert "Nothing is wrong" in ok(project.init().tfshim("doctor", *variables)).stdout


@pytest.mark.parametrize("backend", ["consul"], indirect=True)
def test_the_workspaces_of_a_backend_with_variables_for_the_plans(on, backend):
    project = servers.connect(on("1.15.5").write('variable "size" {}'), backend)
    report = json.loads(ok(project.tfshim("doctor", "--json", "--", "-var=size=1")).stdout)
    assert report["complete"] and report["directories"][0]["workspaces"] == ["default", "prod"]


def test_a_required_version_that_the_binary_fails(on):
    inner = 'terraform {\n  required_version = "< 1.0"\n}\n'
    project = on("1.15.5").write({"main.tf": 'module "m" { source = "./m" }', "m/m.tf": inner})
    done = project.tfshim("doctor", "--quick", "--json", TFSHIM_TERRAFORM=project.bare_path)
    assert remarks(ok(done, 1)) == {("required_version",)}


def test_the_faults_that_a_configuration_can_trigger(on):
    def faults(config):
        done = ok(project.write(config).tfshim("doctor", "--quick", "--json"))
        (report,) = json.loads(done.stdout)["directories"]
        mended = [f["fixed_in"] for f in report["faults"] if f["can_trigger"] and f["fixed_in"]]
        nearest = version_numbers(report["nearest_without_faults"])
        assert nearest >= max(map(version_numbers, mended))
        return {fault["id"]: fault for fault in report["faults"]}

    project = on("1.13.5")
    plain = faults(CONFIG)
    assert plain["dropped-update"]["can_trigger"] and not plain["replace-race"]["can_trigger"]
    assert plain["dropped-update"]["fixed_in"] == "1.14.2" and "first-plan-twice" not in plain
    trigger = 'resource "t" "b" {\n  lifecycle {\n    replace_triggered_by = [t.a]\n  }\n}\n'
    assert faults(trigger)["replace-race"]["can_trigger"]
    assert not faults("# no replace_triggered_by in a lifecycle\n")["replace-race"]["can_trigger"]


def test_a_whole_repository(on):
    calling = 'module "m" { source = "../../common" }'
    project = on("1.15.5").write(
        {
            ".tfshim.toml": 'protect = ["module.m", "terraform_data", "aws_db_instanse"]',
            "envs/dev/main.tf": calling,
            "envs/prod/main.tf": calling,
            "envs/prod/terraform.tfstate": "",
            "dns/main.tf": 'terraform {\n  backend "local" { path = "s" }\n}',
            "dns/.terraform/modules/far/main.tf": "",
            "dns/example/main.tf": 'module "m" { source = "../" }',
            "common/main.tf": 'resource "terraform_data" "a" {}',
            "modules/unused/main.tf": "",
        }
    )
    lines = ok(project.tfshim("doctor"), 1).stdout.splitlines()
    assert [re.split(" {2,}", line)[:3] for line in lines[-5:]] == [
        ["Stack", "Release", "Findings"],
        ["dns", "Terraform 1.15.5", "state"],
        ["dns/example", "Terraform 1.15.5", "none"],
        ["envs/dev", "Terraform 1.15.5", "none"],
        ["envs/prod", "Terraform 1.15.5", "state"],
    ]
    (project.dir / "envs/prod/terraform.tfstate").unlink()
    ok(project.bare("-chdir=dns", "init"))
    said = ok(project.tfshim("doctor", "--quick"), 1).stdout
    assert re.findall(r"'(\S+)' in \S+ matches nothing", said) == ["aws_db_instanse"]
    # Seen from one stack, a shared pattern may be meant for another.
    assert "were not looked at" in ok(project.tfshim("doctor", "--quick", "dns")).stdout


def test_the_form_for_ci(on):
    project = on("1.15.5")
    assert "in front of Terraform v1.15.5" in ok(project.tfshim("doctor", "--ci")).stdout
    for path in (f"{project.bin}:{project.shims}", str(project.shims), str(project.tmp)):
        ok(project.tfshim("doctor", "--ci", PATH=path), 1)


def test_doctor_and_moves_after_an_init_that_named_a_directory(on, http):
    old = 'resource "terraform_data" "old" { input = 1 }'
    project = on("1.15.5").write({"infra/main.tf": old, "infra/backend.tf": http.block()})
    for args in (["init"], ["apply", "-auto-approve"]):
        ok(project.shim(*args, "infra"))
    assert "Nothing is wrong here" in ok(project.tfshim("doctor")).stdout
    ok(project.write({"infra/main.tf": old.replace("old", "new")}).tfshim("moves", "--apply"))
    ok(project.shim("plan", "-detailed-exitcode", "infra"))
    assert not list(project.dir.glob("*.tf"))
