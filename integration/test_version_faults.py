"""Each fault as the bare binary shows it, as the shim ends it, and a look-alike left alone."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from integration.binaries import OLD_TOFU, TOFU
from integration.http_backend import HttpBackend
from integration.project import approval
from tests.sandbox import notes, ok

APPLY = ("apply", "-auto-approve")
ONE = 'resource "null_resource" "a" {}\n'
TWO = ONE + 'resource "null_resource" "b" {}\n'
VARIABLES = 'variable "s" {\n  default = "d"\n}\nvariable "l" {\n  default = [1]\n}\n'


def test_a_plan_that_ignores_its_var_file(on):
    project = on("1.15.5").write(ONE).init()
    args = ("plan", "-var-file=missing", "-out=p")
    ok(project.bare(*args))
    for extra in ((), ("-json",)):
        ok(project.shim(*args, *extra), 1)
        assert not (project.dir / "p").exists()
    assert ok(project.write({"missing": ""}).shim(*args)).stderr == "" and project.read("p")


def test_an_apply_without_its_var_file_writes_no_state(on):
    project = on("1.15.5").write(ONE).init()
    ok(project.shim(*APPLY, "-var-file=missing"), 1)
    assert not (project.dir / "terraform.tfstate").exists()


def test_a_release_that_stops_without_its_var_file_is_left_alone(on):
    project = on("1.9.8").write(ONE).init()
    assert notes(ok(project.shim("plan", "-var-file=missing", "-out=p"), 1)) == []


def test_a_refresh_that_ignores_its_var_file(on):
    project = on("1.15.5").write(VARIABLES + 'output "o" {\n  value = var.s\n}\n')
    ok(project.write({"good": 's = "prod"', "bad": "s = = 1"}).bare(*APPLY, "-var-file=good"))
    before = project.read()
    for name in ("missing", "bad"):
        ok(project.shim("refresh", f"-var-file={name}"), 77)
    assert ok(project.run("bash", "-c", "terraform refresh -var-file=<(cat good)")).stderr == ""
    assert project.state()["outputs"] == json.loads(before)["outputs"]
    ok(project.bare("refresh", "-var-file=missing"))
    assert project.state()["outputs"]["o"]["value"] == "d"  # the fault


def test_a_pipe_is_still_full_after_the_shims_own_calls(on, http):
    config = 'variable "max" {}\nresource "random_integer" "r" {\n  min = 1\n  max = var.max\n}\n'
    project = on("1.15.5").applied(ONE).write(config + 'terraform {\n  backend "http" {}\n}\n')
    for line in (
        f"""init -force-copy -backend-config=<(echo 'address = "{http.url}"')""",
        "import -input=false -var-file=<(echo max = 9) random_integer.r 5,1,9",
    ):
        assert ok(project.run("bash", "-c", f"terraform {line}")).stderr == ""
    assert len(http.state["resources"]) == 2 and not list(project.tmp.glob("tfshim-*"))


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5"])
def test_the_backup_is_of_the_file_that_taint_really_writes(on, version):
    project = on(version).applied(ONE)
    ok(project.bare("workspace", "new", "prod"))
    ok(project.bare(*APPLY))
    ok(project.shim("taint", "null_resource.a"))
    assert (b"tainted" in project.read()) == project.before("0.14")  # the default workspace's
    ok(project.tfshim("undo"))
    assert not any(b"tainted" in path.read_bytes() for path in project.dir.rglob("*.tfstate"))


@pytest.mark.parametrize("version", ["0.11.14", "1.15.5"])
def test_errored_state(on, http, version):
    project = on(version).write({"backend.tf": http.block()}).applied(ONE).write(TWO)
    http.hook = lambda method: 400 if method == "POST" else None
    ok(project.bare(*APPLY), 1)
    http.hook = lambda method: None
    ok(project.bare("plan", "-detailed-exitcode"), 2)
    assert "state push errored.tfstate" in ok(project.shim(*APPLY), 77).stderr
    ok(project.shim("state", "push", "errored.tfstate"))
    assert "0 added" in ok(project.shim(*APPLY)).stdout
    assert ok(project.shim(*APPLY)).stderr == ""


@pytest.mark.parametrize("version", ["0.12.31", "0.13.7"])
def test_a_first_plan_applied_twice(on, version):
    project = on(version).write('resource "random_uuid" "a" {}\n').init()
    ok(project.bare("plan", "-out=p"))
    assert ok(project.shim("apply", "p")).stderr == ""
    first = project.ids()
    refusal = project.shim("apply", "p")
    assert project.ids() == first
    ok(project.shim("apply", "p", TFSHIM_APPROVE=approval(refusal)))
    assert project.ids() != first  # the fault: the first object is forgotten


def test_0_11_also_hits_child_modules(on):
    project = on("0.11.14").applied(
        {"main.tf": TWO + 'module "m" {\n source = "./m"\n}', "m/m.tf": ONE}
    )
    for args in (("rm", "null_resource.a"), ("mv", "null_resource.a", "null_resource.c")):
        assert "module.m.null_resource.a" in ok(project.shim("state", *args), 77).stderr
    assert ok(project.shim("state", "rm", "null_resource.b")).stderr == ""
    ok(project.bare("state", "rm", "null_resource.a"))
    assert project.bare("state", "list").stdout == ""


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5"])
def test_force_copy(on, http, version):
    with HttpBackend() as prod:
        dev_flag, prod_flag = (f"-backend-config=address={server.url}" for server in (http, prod))
        block = {"backend.tf": 'terraform {\n  backend "http" {}\n}\n'}
        on(version).write(block).applied(TWO, prod_flag)
        project = on(version).applied(ONE).write(block)
        assert ok(project.shim("init", "-force-copy", dev_flag)).stderr == ""  # a first migration
        assert ok(project.shim("init", "-force-copy", dev_flag)).stderr == ""
        assert len(http.state["resources"]) == 1
        refusal = project.shim("init", "-force-copy", prod_flag)
        assert len(prod.state["resources"]) == 2 and "overwrite it" in refusal.stderr
        ok(project.shim("init", "-force-copy", prod_flag, TFSHIM_APPROVE=approval(refusal)))
        assert len(prod.state["resources"]) == 1  # the fault


def test_a_newer_binary_does_not_lock_the_old_one_out(on):
    project = on("0.12.31").applied(ONE)
    old = project.state() | {"terraform_version": "0.12.19"}
    ok(project.write({"terraform.tfstate": old}).shim("plan"))
    refusal = project.shim("taint", "null_resource.a")
    assert "tfshim pin 0.12.19" in refusal.stderr and project.state() == old
    ok(project.shim(*APPLY, TFSHIM_APPROVE=approval(refusal)))
    assert project.state()["terraform_version"] == "0.12.31"


def test_a_state_that_its_writer_can_still_read_is_written_freely(on):
    assert ok(on("1.3.9").applied(ONE).use("1.15.5").init().shim(*APPLY)).stderr == ""


@pytest.mark.parametrize("version", ["0.12.31", "1.9.8", OLD_TOFU])
def test_variables_with_a_saved_plan(on, version):
    project = (
        on(version).write({"main.tf": ONE + VARIABLES, "v.tfvars": "l = [2, 3]\r\nx = 1"}).init()
    )
    given = ("-var", "s=a b", "-var-file=v.tfvars")
    ok(project.bare("plan", *given, "-out=p"))
    ok(project.bare("apply", *given, "p"), 1)
    for other in ("s=other", "l=[3, 2]", "typo=1"):
        ok(project.shim("apply", "-var", other, "p"), 1)
    assert "1 added" in ok(project.shim("apply", *given, "p")).stdout


def test_variables_stay_where_a_saved_plan_takes_them(on):
    given = ("-var", "s=a b", "-var-file=v.tfvars")
    assert "-var" in on("1.15.5").write({"p": "PK"}).explain("apply", *given, "p")["argv"]


def test_push_force(on, http):
    project = on("0.12.31").write({"backend.tf": http.block()}).applied(ONE)
    old = http.state
    ok(project.write({"main.tf": TWO, "old": old}).bare(*APPLY))
    ok(project.bare("state", "push", "-force", "old"), 1)
    ok(project.shim("state", "push", "old"), 1)
    assert len(http.state["resources"]) == 2
    ok(project.shim("state", "push", "-force", "-", stdin=json.dumps(old)))
    assert http.state["resources"] == old["resources"]
    ok(project.tfshim("undo"))
    project.assert_clean()


@pytest.mark.parametrize(
    ("version", "planner"),
    [("0.11.14", "shim"), ("0.12.31", "bare"), ("1.15.5", "bare"), (TOFU, "shim")],
)
def test_state_flag_with_a_saved_plan(on, version, planner):
    project = on(version).write(ONE).init()
    ok(project.bare(*APPLY, "-state=x.tfstate"))
    ok(getattr(project.write(TWO), planner)("plan", "-state=x.tfstate", "-out=p"))
    if not project.before("1.0"):
        ok(project.bare("apply", "p"), 1)
    ok(project.shim("apply", "p"))
    project.assert_clean("-state=x.tfstate")
    ok(project.shim("plan", "-out=p"))
    assert ok(project.shim("apply", "p")).stderr == ""


def drifted(project):
    extra = 'resource "local_file" "f" {\n  filename = "f"\n  content = "x"\n}\n'
    project.stale(extra + 'resource "random_id" "more" {\n  byte_length = 2\n}\n')
    (project.dir / "f").unlink()
    return project.write({"new.tf": ""})


def test_a_targeted_apply_over_stale_state(on):
    project, target = drifted(on("1.3.9")), "-target=local_file.f"
    before = project.read()
    ok(project.bare(*APPLY, target), 1)
    assert (
        "tfshim repair" in ok(project.shim("plan", target), 1).stderr and project.read() == before
    )
    assert "Error" not in ok(project.shim(*APPLY, target)).stderr
    project.assert_clean()


def test_a_release_that_copes_with_stale_state_is_left_alone(on):
    assert notes(ok(drifted(on("1.5.7")).shim(*APPLY, "-target=local_file.f"))) == []


@pytest.mark.parametrize(("failures", "status", "expected"), [(1, 503, 0), (9, 404, 1)])
def test_init_is_retried_after_a_transient_error_only(on, failures, status, expected):
    asked = []

    class Modules(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status if len(asked) <= failures else 204)
            self.send_header("X-Terraform-Get", f"file://{project.dir / 'm'}")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Modules) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        source = f'module "m" {{\n  source = "http://127.0.0.1:{server.server_port}/m"\n}}\n'
        project = on("0.13.7").write({"main.tf": source, "m/main.tf": ""})
        ok(project.bare("init"), 1)
        asked.clear()
        assert notes(ok(project.shim("init", "-force-copy"), 1)) == []
        asked.clear()
        assert len(notes(ok(project.shim("init"), expected))) == 1 - expected
        server.shutdown()


@pytest.mark.parametrize(("old", "new"), [("0.12.31", "1.15.5"), ("0.11.14", TOFU)])
def test_an_old_state_reaches_a_clean_plan(on, old, new):
    project = on(old).applied(TWO).use(new)
    before = project.read()
    assert "tfshim repair" in ok(project.shim("init"), 1).stderr
    assert "legacy provider" in ok(project.tfshim("doctor"), 1).stdout
    assert "--yes" in ok(project.tfshim("repair"), 1).stderr
    ok(project.tfshim("repair", "--dry-run"))
    assert project.read() == before
    ok(project.tfshim("repair", "--yes"))
    ok(project.shim("init"))
    project.assert_clean()
    ok(project.tfshim("doctor"))
    assert [backup.read_bytes() for backup in project.backups()] == [before]
    ok(project.tfshim("undo"))
    assert project.read() == before
    project.use(old).init().assert_clean()
