import json

import pytest

from tests.sandbox import notes, ok

IMPORT = ("import", "random_integer.new", "5,1,10")
FILE = 'resource "local_file" "f" {\n  filename = "f.txt"\n  content = "x"\n}\n'
SECOND_LAYER = """
resource "random_id" "deep" {
  count       = 2
  byte_length = 2
}
locals {
  both = "${local.hex}${random_id.deep[0].hex}"
}
variable "needed" {
  default = "a"
}
"""


@pytest.mark.parametrize("version", ["0.12.31", "0.13.7"])
def test_bare_fails_the_shim_succeeds_and_the_plan_is_clean(on, version):
    project = on(version).stale(SECOND_LAYER)
    before = project.ids()
    assert "could not be decoded" in ok(project.bare(*IMPORT), 1).stderr
    done = ok(project.shim(*IMPORT, TF_CLI_ARGS_plan="-destroy"))
    assert done.stderr.splitlines() == notes(done) and len(notes(done)) == 1
    assert done.stdout.count("Importing from ID") == done.stdout.count("Import successful") == 1
    assert project.ids() == before | {"random_integer.new": "5"}
    project.assert_clean()
    assert not list(project.tmp.glob("tfshim-*"))


def test_an_object_deleted_out_of_band_stays_in_state(on):
    dependant = 'resource "random_id" "dep" {\n  byte_length = 2\n'
    dependant += "  keepers = { f = local_file.f.id }\n}\nlocals {\n  d = random_id.dep.hex\n}\n"
    project = on("0.12.31").stale(FILE + dependant)
    (project.dir / "f.txt").unlink()
    ok(project.shim(*IMPORT))
    assert "local_file.f" in project.ids()


def test_remote_state_with_the_users_variables_and_logging(on, http):
    project = on("0.12.31").write({"backend.tf": http.block()}).stale()
    project.write({"variable.tf": 'variable "needed" {}\n'})
    ok(project.shim(*IMPORT, TF_CLI_ARGS="-var needed=1 -input=false", TF_LOG="debug"))
    project.assert_clean("-var=needed=1")
    assert b'"b64"' in project.backups()[0].read_bytes()


def test_a_workspace_and_a_data_directory(on):
    project = on("0.13.7")
    project.env["TF_DATA_DIR"] = "data"
    ok(project.bare("workspace", "new", "prod"))
    ok(project.stale().shim(*IMPORT))
    project.assert_clean()
    assert not (project.dir / "terraform.tfstate").exists()


def test_state_out_leaves_the_input_alone(on):
    project = on("0.12.31").stale()
    (project.dir / "terraform.tfstate").rename(project.dir / "a")
    before = project.read("a")
    ok(project.shim("import", "-state=a", "-state-out=b", *IMPORT[1:]))
    assert project.read("a") == before
    project.assert_clean("-state=b")


def test_instances_that_decode_are_not_touched(on):
    string = 'resource "random_string" "s" {\n  length = 8\n}\n'
    project = on("0.12.31").stale(string)
    before = project.state()
    ok(project.shim(*IMPORT))

    def string_of(state):
        return json.dumps([r for r in state["resources"] if r["type"] == "random_string"])

    assert string_of(project.state()) == string_of(before)


def test_a_fixed_release_and_another_error_are_left_alone(on):
    assert ok(on("1.3.9").stale().shim(*IMPORT)).stderr == ""
    project = on("0.12.31").stale()
    before, args = project.read(), ("import", "random_integer.new", "nonsense")
    bare, shim = project.bare(*args), ok(project.shim(*args), 1)
    assert (shim.stdout, shim.stderr, project.read()) == (bare.stdout, bare.stderr, before)
