import json

import pytest

from integration.binaries import TOFU
from tests.sandbox import TFSHIM, notes, ok


def resource(name, value, repeat=""):
    return f'resource "null_resource" "{name}" {{\n  {repeat}\n  triggers = {{ v = {value} }}\n}}\n'


def chain(first, prefix=""):
    """Dependants three deep. Their values are unknown until what they depend on has moved."""
    return "".join(
        resource(prefix + name, value)
        for name, value in zip(
            "xyz",
            (first, f"null_resource.{prefix}x.id", f"null_resource.{prefix}y.id"),
            strict=True,
        )
    )


def module(name, repeat=""):
    return f'module "{name}" {{\n  source = "./{name}"\n  {repeat}\n}}\n'


BEFORE = {
    "main.tf": resource("counted", '["b", "a"][count.index]', "count = 2")
    + resource("numbered", '"n${count.index}"', "count = 2")
    + resource("east", '"east"')
    + resource("west", '"west"')
    + resource("inward", '"in"')
    + chain("null_resource.counted[0].id")
    + module("m")
    + module("grows"),
    "m/main.tf": resource("outward", '"out"'),
    "grows/main.tf": resource("r", '"grows"'),
}
AFTER = {
    "main.tf": resource("counted", "each.key", 'for_each = toset(["a", "b"])')
    + resource("numbered", '"n${each.key}"', 'for_each = toset(["0", "1"])')
    + resource("region", "each.key", 'for_each = toset(["east", "west"])')
    + resource("outward", '"out"')
    + chain('null_resource.counted["b"].id', "new_")
    + module("m"),
    "m/main.tf": resource("inward", '"in"'),
}


def refactored(project, *init_args):
    project.applied(BEFORE, *init_args)
    grows = module("grows", "" if project.before("0.13") else 'for_each = toset(["k"])')
    return project.write(AFTER | {"grows.tf": grows})


def files(project):
    return {
        path: path.read_bytes()
        for path in project.dir.rglob("*")
        if path.is_file() and "provider" not in path.name
    }


def moves(project, *args, status=0):
    return json.loads(ok(project.tfshim("moves", "--json", *args), status).stdout)


@pytest.mark.parametrize("version", ["0.12.31", "0.13.7", "1.15.5", TOFU])
def test_every_refactoring_keeps_every_object(on, version):
    project = refactored(on(version))
    before = project.ids()
    hinted = ok(project.shim("plan", "-detailed-exitcode"), 2)
    assert "tfshim moves" in hinted.stderr.splitlines()[-1]
    found = moves(project, "--apply")
    assert found["after"] == {"add": 0, "change": 0, "destroy": 0} != found["before"]
    assert {tuple(move["evidence"]) for move in found["moves"]} == {("triggers",)}
    assert sorted(project.ids().values()) == sorted(before.values())
    assert project.ids()['null_resource.counted["b"]'] == before["null_resource.counted[0]"]
    assert ok(project.shim("plan", "-detailed-exitcode")).stderr == ""
    assert len(project.backups()) == 1


def test_into_a_resource_whose_instances_name_their_own_providers(on):
    providers = 'provider "null" {\n  alias = "by"\n  for_each = toset(["a", "b"])\n}\n'

    def keyed(keys):
        repeat = f"for_each = toset({json.dumps(keys)})\n  provider = null.by[each.key]"
        return providers + resource("r", "each.key", repeat)

    project = on(TOFU).applied(keyed(["a"]) + resource("lone", '"b"')).write(keyed(["a", "b"]))
    before = project.read()
    ok(project.bare("state", "mv", "null_resource.lone", 'null_resource.r["b"]'))
    native = project.state()["resources"]
    moves(project.write({"terraform.tfstate": before}), "--apply")
    assert project.state()["resources"] == native
    project.assert_clean()


def test_a_module_source_from_a_variable_in_a_pipe(on):
    call = 'variable "m" {}\nmodule "m" {\n  source = var.m\n}\n'
    project = on(TOFU).write({"main.tf": call, "m/main.tf": resource("a", 1)}).init("-var=m=./m")
    ok(project.bare("apply", "-auto-approve", "-var=m=./m"))
    line = """"$0" moves --apply -- -var-file=<(echo 'm = "./m"')"""
    ok(project.write({"m/main.tf": resource("b", 1)}).run("bash", "-c", line, TFSHIM))
    project.assert_clean("-var=m=./m")


def test_moved_blocks(on):
    project = refactored(on("1.15.5")).write({"moved.tf": "# mine\n"})
    before = project.read()
    moves(project, "--write")
    assert (project.read(), project.read("moved.tf")) == (before, b"# mine\n")
    assert "0 added, 0 changed, 0 destroyed" in ok(project.bare("apply", "-auto-approve")).stdout
    assert "1.1" in ok(on("0.13.7").tfshim("moves", "--write"), 1).stderr


TWINS = resource("a", '"same"', "count = 2")
KEYED_TWINS = resource("a", '"same"', 'for_each = toset(["x", "y"])')


def test_twins_are_listed_in_a_form_that_can_be_passed_back(on):
    project = on("0.12.31").applied(TWINS).write(KEYED_TWINS)
    before = project.read()
    said = ok(project.tfshim("moves", "--apply")).stdout
    assert project.read() == before
    project.write({"moves.txt": said.replace("# null", "null").encode("utf-16")})
    moves(project, "--from", "moves.txt", "--apply")
    project.assert_clean()


def test_moves_that_would_not_save_the_object_are_refused_and_a_bad_line_changes_nothing(on):
    project = on("1.15.5").applied(TWINS).write(KEYED_TWINS)
    before = project.read()
    good = 'null_resource.a[0] null_resource.a["x"]\n'
    project.write({"typo": good + 'null_resource.a[1] null_resource.a["yy"]', "bad": good + "oops"})
    ok(project.tfshim("moves", "--from", "typo", "--apply"), 77)
    assert "line 2" in ok(project.tfshim("moves", "--from", "bad", "--apply"), 1).stderr
    assert project.read() == before


def test_a_pair_that_the_rehearsal_disproves_is_dropped(on):
    pet = 'resource "random_pet" "{}" {{\n  keepers = {{ v = {} }}\n}}\n'
    project = on("1.15.5").applied(pet.format("a", '"1"'))
    project.write(pet.format("b", "timestamp()"))
    found = moves(project)
    assert found["moves"] == [] and found["destroyed"] == [
        {
            "address": "random_pet.a",
            "action": "delete",
            "nearest": "random_pet.b",
            "differs": ["keepers"],
        }
    ]


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
@pytest.mark.parametrize("backend", ["local workspace", "local block", "http"])
def test_a_rehearsal_touches_nothing(on, http, version, backend):
    project = on(version)
    if backend == "http":
        project.write({"backend.tf": http.block()})
    else:
        block = 'terraform {\n  backend "local" {\n    workspace_dir = "w"\n  }\n}\n'
        project.write({"backend.tf": block if backend == "local block" else ""}).init()
        ok(project.bare("workspace", "new", "prod"))
    project.applied(resource("a", "terraform.workspace")).write(
        resource("b", "terraform.workspace")
    )
    before, asked = files(project), len(http.requests)
    assert moves(project)["after"]["destroy"] == 0
    assert files(project) == before and set(http.requests[asked:]) <= {"GET"}
    assert not list(project.tmp.glob("tfshim-*"))


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
@pytest.mark.parametrize("remote", [False, True])
def test_state_rm_then_undo_and_redo(on, http, version, remote):
    project = on(version).write({"backend.tf": http.block() if remote else ""})
    project.applied('resource "null_resource" "a" {}\nresource "null_resource" "b" {}\n')

    def held():
        state = project.pull()
        return state.get("resources") or state["modules"], state["lineage"]

    before = held()
    assert ok(project.shim("state", "rm", "null_resource.a")).stderr == ""
    removed = held()
    assert "restored null_resource.a" in ok(project.tfshim("undo")).stdout
    assert held() == before != removed
    project.assert_clean()
    ok(project.tfshim("undo"))
    assert held() == removed
    assert len(json.loads(ok(project.tfshim("history", "--json")).stdout)) == 3


def test_undo_refuses_what_is_not_just_that_write(on):
    project = on("1.15.5").applied(TWINS)
    ok(project.shim("taint", "null_resource.a[0]"))
    (entry,) = json.loads(project.tfshim("history", "--json").stdout)
    ok(project.bare("workspace", "new", "other"))
    assert "workspace default" in ok(project.tfshim("undo", entry["id"]), 1).stderr
    ok(project.bare("workspace", "select", "default"))
    project.write({"terraform.tfstate": (state := project.state()) | {"lineage": "other"}})
    assert "lineage" in ok(project.tfshim("undo"), 1).stderr
    ok(project.write({"terraform.tfstate": state}).bare("state", "rm", "null_resource.a[1]"))
    assert "changed since" in ok(project.tfshim("undo"), 1).stderr


@pytest.mark.parametrize("remote", [False, True])
def test_an_absent_state_comes_back_empty(on, http, remote):
    config = 'resource "random_integer" "r" {\n  min = 1\n  max = 9\n}\n'
    project = on("1.15.5").write(config + (http.block() if remote else "")).init()
    ok(project.shim("import", "random_integer.r", "5,1,9"))
    lineage = project.pull()["lineage"]
    ok(project.tfshim("undo"))
    assert (project.pull()["resources"], project.pull()["lineage"]) == ([], lineage)


def test_an_upgrade_is_recorded_as_not_undoable(on, http):
    project = on("0.12.31").write({"backend.tf": http.block()}).applied(TWINS).use("1.15.5")
    project.bare("init", "-reconfigure")
    ok(project.shim("state", "replace-provider", "-auto-approve", "--", "-/null", "hashicorp/null"))
    assert "upgraded" in ok(project.tfshim("undo"), 1).stderr


ENCRYPTION = """
key_provider "pbkdf2" "k" {
  passphrase = "correct horse battery staple"
  iterations = 200000
}
method "aes_gcm" "m" {
  keys = key_provider.pbkdf2.k
}
state {
  method = method.aes_gcm.m
}
"""


def test_with_no_backup_possible_the_command_still_runs(on):
    project = on(TOFU)
    project.env["TF_ENCRYPTION"] = ENCRYPTION
    (note,) = notes(ok(project.applied(TWINS).shim("state", "rm", "null_resource.a[0]")))
    assert "encrypted" in note and project.backups() == []
    project = on("1.15.5").applied(TWINS)
    done = project.shim(
        "state", "rm", "null_resource.a[0]", TFSHIM_HOME=str(project.dir / "main.tf")
    )
    assert "no backup" in ok(done).stderr and len(project.ids()) == 1
