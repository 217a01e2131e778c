import json

from integration.project import approval
from tests.builders import state_of
from tests.sandbox import ok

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
    assert json.loads(done.stdout)["directories"][0]["nearest_without_faults"] == "1.10.0"
    assert ok(project.tfshim("repair", "--dry-run")).stdout.count("would repair") == 4
    assert project.state() == state

    ok(project.tfshim("repair"))
    assert "Nothing is wrong" in ok(project.tfshim("doctor")).stdout
    assert "1 to add, 0 to change, 0 to destroy" in project.bare("plan", "-no-color").stdout


def test_a_shim_that_is_not_first_on_path_and_an_errored_state(on):
    project = on("1.15.5").write({"errored.tfstate": state_of("t.a", writer="1.15.5")})
    done = ok(project.tfshim("doctor", "--json", PATH=f"{project.bin}:{project.shims}"), 1)
    assert found(done) == [["errored-state"]]
    assert "export PATH=" in json.loads(done.stdout)["findings"][0]["advice"]
    ok(project.tfshim("repair"), 1)
    args = ("apply", "-auto-approve")
    ok(project.write("").shim(*args, TFSHIM_APPROVE=approval(project.shim(*args))))
