"""Each hint, on a real release, and then what it advises. Its look-alikes are in tests/fixes."""

import re
import shutil

import pytest

from integration import binaries, servers
from integration.binaries import TOFU
from integration.project import follow
from tests.sandbox import notes, ok

ONE = 'resource "null_resource" "a" {}\n'


def explained(done):
    assert len(notes(done)) == 1, done.stderr
    return notes(done)[0]


def pin(project, said):
    """Use the release that is advised, or the one of its series that is at hand."""
    series = re.search(r"`tfshim pin (\d+\.\d+\.)", said)[1]
    return project.use(next(r for r in binaries.RELEASES if r.startswith(series)))


def test_a_state_from_a_newer_release(on):
    project = on("0.13.7").applied(ONE)
    assert "pin 0.13.7" in explained(ok(project.use("0.11.14").shim("state", "list")))
    pin(project, explained(project.use("0.12.31").shim("plan"))).assert_clean()


def test_0_11_lists_its_own_state_without_a_word(on):
    assert ok(on("0.11.14").applied(ONE).shim("state", "list")).stderr == ""


def test_a_kind_of_check_that_an_old_patch_cannot_read(on):
    rule = 'validation {\n    condition = var.v == 1\n    error_message = "No."\n  }'
    project = on("1.15.5").applied(ONE + f'variable "v" {{\n  default = 1\n  {rule}\n}}\n')
    assert "tfshim pin 1.3.10" in explained(ok(project.use("1.3.9").shim("plan"), 1))
    assert ok(project.use("1.5.7").shim("plan")).stderr == ""  # the last patch of its series


@pytest.fixture
def remote(on, http):
    return on("1.15.5").write({"backend.tf": http.block()}).applied(ONE)


def test_a_state_from_a_newer_provider(remote, http):
    http.data = http.data.replace(b'"schema_version": 0', b'"schema_version": 9')
    assert "init -upgrade" in explained(remote.shim("plan"))


@pytest.mark.parametrize("flag", ["-reconfigure", "-migrate-state"])
def test_a_changed_backend(remote, flag):
    changed = ("init", "-input=false", "-backend-config=retry_max=1")
    assert flag in explained(remote.shim(*changed))
    ok(remote.shim(*changed[:1], changed[2], flag, stdin="yes\n"))
    remote.assert_clean()


def test_a_wrong_checksum(on):
    project = on("1.15.5").write(ONE).init()
    lock = project.read(".terraform.lock.hcl").decode()
    project.write({".terraform.lock.hcl": re.sub(r"h1:.{4}", "h1:AAAA", lock)})
    ok(project.bare("init", "-upgrade"), 1)
    mirror = f"-fs-mirror={binaries.plugins('mirror')}"  # in place of the registry
    follow(project, explained(project.shim("init")), "terraform", mirror)
    project.init()


def test_an_unknown_error_is_not_explained(on):
    assert notes(ok(on("1.15.5").write("nonsense").shim("plan"), 1)) == []


def test_a_state_from_opentofu(on):
    project = on(TOFU).applied(ONE).use("1.15.5")
    (project.dir / ".terraform.lock.hcl").unlink()
    own = binaries.plugins("mirror") / (binaries.CACHE / "plugins" / "host").read_text()
    shutil.copytree(own / "hashicorp" / "null", project.tmp / own.name / "hashicorp" / "null")
    only_terraforms = f"-plugin-dir={project.tmp}"
    ok(project.write("").bare("init", only_terraforms), 1)
    follow(project, explained(project.shim("init", only_terraforms)), "terraform", "-auto-approve")
    project.write(ONE).init(only_terraforms).assert_clean()


def test_an_empty_plugin_directory(on):
    project = on("1.15.5").write(ONE)
    assert "HOST/NAMESPACE/TYPE/" in explained(project.shim("init", f"-plugin-dir={project.tmp}"))
    project.init(f"-plugin-dir={binaries.plugins('mirror')}")


def test_a_name_that_starts_with_a_digit(on):
    config = 'resource "null_resource" "1a" {}'
    assert notes(ok(on("1.15.5").write(config).shim("init"), 1)) == []  # it is only misnamed
    project = on("0.11.14").applied(config)
    pin(project, explained(project.use("0.12.31").shim("plan"))).init()
    ok(project.shim("state", "mv", "null_resource.1a", "null_resource.a"))
    project.write(ONE).use("0.12.31").init().assert_clean()


def test_variables_that_did_not_change(on):
    project = on("1.10.0").write('variable "v" {}\noutput "o" {\n  value = var.v\n}\n')
    ok(project.write({"terraform.tfvars": "v = 1"}).bare("plan", "-var=v=2", "-out=p"))
    assert "pin 1.10.5" in ok(project.shim("apply", "p"), 1).stderr
    ok(project.use("1.13.5").bare("plan", "-var=v=2", "-out=p"))  # no later 1.10 is at hand
    ok(project.shim("apply", "p"))


@pytest.mark.parametrize("backend", ["s3"], indirect=True)
def test_the_s3_backends_role_arn(on, backend):
    project, role = on("1.15.5").write(ONE), '"arn:aws:iam::123456789012:role/r"'
    kind, body, settings = backend(project)
    body += "".join(f'\n{name} = "{value}"' for name, value in settings.items())
    block = 'terraform {\n  backend "%s" {\n    %s\n    %s\n  }\n}\n'
    project.write({"backend.tf": block % (kind, body, f"role_arn = {role}")})
    said = explained(project.shim("init", "-input=false"))
    assert "`assume_role = { role_arn = … }`" in said
    project.write({"backend.tf": block % (kind, body, f"assume_role = {{ role_arn = {role} }}")})
    follow(project, said, "terraform")


@pytest.mark.parametrize("backend", ["s3"], indirect=True)
def test_a_held_lock_on_s3(on, backend):
    project = servers.connect(on("1.15.5").write(ONE), backend)
    kill = 'provisioner "local-exec" { command = "kill -9 0" }'  # with its providers
    dying = f'resource "null_resource" "b" {{\n  {kill}\n}}'
    ok(project.write(dying).bare("apply", "-auto-approve"), -9)
    (said,) = notes(ok(project.write("").shim("plan"), 1))
    follow(project, said, "terraform", "-force")
    ok(project.bare("plan"))


def test_json_in_a_variable_file(on):
    project = on("1.15.5").write({"main.tf": 'variable "a" {}', "terraform.tfvars": {"a": 1}})
    assert ".tfvars.json" in explained(ok(project.shim("plan", "-input=false"), 1))
    (project.dir / "terraform.tfvars").rename(project.dir / "terraform.tfvars.json")
    project.assert_clean()
