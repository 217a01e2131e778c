"""What scripts read and what variables mean under `written_for`, against the old release itself."""

import re
from pathlib import Path

import pytest

from integration import binaries
from integration.binaries import TOFU
from integration.leaks import leaks
from integration.project import RANDOM_2, Project, approval
from integration.wrappers import wrapped
from tests.sandbox import notes, ok

NEW, OLD = "1.15.5", {"TFSHIM_WRITTEN_FOR": "0.11"}
# Every release from 0.11 on reads this.
CONFIG = """
variable "name" {
  default = "web"
}
variable "tags" {
  default = {
    team = "default"
    tier = "default"
  }
}
variable "zones" {
  default = ["a"]
}
resource "null_resource" "one" {
  count    = 1
  triggers = "${var.tags}"
}
resource "null_resource" "many" {
  count = 2
  triggers = {
    text = "${var.name}\\nexport N=${count.index}"
  }
}
resource "random_shuffle" "list" {
  input        = "${var.zones}"
  result_count = 1
  seed         = "s"
}
module "app" {
  source = "./app"
}
output "name" {
  value = "${var.name}"
}
output "tags" {
  value = "${var.tags}"
}
output "zones" {
  value = "${var.zones}"
}
output "none" {
  value = []
}
output "rows" {
  value = [{ a = "1", b = "<2>" }]
}
output "number" {
  value = "${length(var.zones)}"
}
"""
FILES = {
    "main.tf": CONFIG + RANDOM_2,
    "app/main.tf": 'module "inner" {\n  source = "./inner"\n}\n',
    "app/inner/main.tf": 'resource "null_resource" "deep" {}\n',
    "terraform.tfvars": 'tags = {\n  auto = "1"\n}\n',
    "x.auto.tfvars": 'tags = {\n  tier = "auto"\n}\n',
    "a.tfvars": 'tags = {\n  a = "1"\n  "k:8" = "x y"\n}\nunused = "x"\n',
    "b.tfvars.json": {"tags": {"a": "2", "b": "é"}},
}
FLAGS = '-var-file=a.tfvars│-var-file│b.tfvars.json│-var│tags={c="3"}'
FLAGS += '│-var│name = "db ${f("x")}\\t$${y} %{z}"│-var│zones=["x", "x"]'
JOB = [
    "show",
    "output -json",
    "init",
    "plan -out=p",
    "show p",
    "apply p",
    f"apply│-auto-approve│{FLAGS}",
    "output",
    "output -json",
    "show",
    "show terraform.tfstate",
    "state list",
    "state list null_resource.gone",
    "state show null_resource.one",
    "state show null_resource.many[1]",
    "state show -state=terraform.tfstate module.app",
    "state show null_resource.many",
    "state show null_resource.gone",
    f"plan│-out=p│{FLAGS}",
    "show p",
    "taint random_shuffle.list",
    "taint -var-file=a.tfvars -input=false null_resource.many.0",
    f'plan│-out=p│{FLAGS}│-var│tags={{c="4"}}',
    "show p",
    "plan -destroy -out=p",
    "show p",
    "console",
]


def read_by_scripts(project, run):
    project.write(FILES).env |= OLD | {"TFSHIM_GUARD": "off", "TF_VAR_tags": '{env = "1"}'}
    seen = []
    for step in JOB:
        args = step.split("│" if "│" in step else " ")
        done = run(*args, stdin='"${var.name}"\n' if step == "console" else None)
        text = re.sub(r"\d{15,}", "ID", re.sub(r"\x1b\[\d+m", "", done.stdout))
        text = re.sub(r"\.#:(?= +<computed>)", ":  ", text)  # a plan does not tell such a type
        if args[0] in ("init", "plan", "apply", "taint"):
            text = "".join(re.findall(r"(?ms)^Outputs:.*|^No changes\.[^\n]*", text))
        seen.append((step, done.returncode, text.strip() if step[:4] == "show" else text))
    return seen


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("oracle"), "0.11.14")
    return read_by_scripts(project, project.bare)


def test_scripts_read_what_0_11_gave_them(on, oracle):
    project = on(NEW)
    assert read_by_scripts(project, project.shim) == oracle
    assert [step for step, status, _ in oracle if status] == [
        "output -json",
        "state show null_resource.many",
    ]
    for line in ("output", "show", "state list", "state show null_resource.one[0]"):
        plain = project.shim(*line.split(), TFSHIM_WRITTEN_FOR="")
        assert (plain.stdout, plain.stderr) == (project.bare(*line.split()).stdout, "")


SECRETS = """
variable "secret" {
  sensitive = true
  default   = { "SECRET key" = "SECRET" }
}
variable "open" {
  default = { plain = "shown" }
}
resource "random_password" "p" {
  length = 30
}
resource "null_resource" "whole" {
  triggers = var.secret
}
resource "null_resource" "part" {
  triggers = { part = var.secret["SECRET key"], plain = var.open.plain }
}
output "password" {
  value     = random_password.p.result
  sensitive = true
}
"""


@pytest.mark.parametrize("version", ["1.3.9", NEW, TOFU])
def test_no_sensitive_value_is_revealed(on, version):
    project = on(version).applied(SECRETS)
    password = project.state()["outputs"]["password"]["value"]
    change = ["-var", 'secret={"SECRET key"="SECRET 2"}', "-replace=random_password.p"]
    assert "[legacy-maps]" in ok(project.shim("plan", "-out=p", *change, **OLD)).stderr
    for line in ("show p", "show", "state show random_password.p", "output"):
        done = ok(project.shim(*line.split(), **OLD))
        said = done.stdout + done.stderr
        assert "as Terraform 0.11 did" in done.stderr and "<sensitive>" in done.stdout
        assert password not in said and "SECRET" not in said, said
        assert line != "show" or "  triggers.plain = shown\n" in done.stdout
    assert leaks(project, "SECRET") == leaks(project, password) == []


def test_what_0_13_printed(on):
    config = 'output "s" {\n  value = "a\\nb"\n}\noutput "l" {\n  value = [1, { k = "v" }]\n}\n'
    config += 'output "hidden" {\n  value = "x"\n  sensitive = true\n}\n'
    old, new = on("0.13.7").write(config), on(NEW).write(config)
    new.env["TFSHIM_WRITTEN_FOR"] = "0.13"
    for line, wanted in [
        ("apply -auto-approve -no-color -state=s", r"(?s)Apply complete.*"),
        ("output -state=s", r"(?s).+"),
        ("plan -state=s", r"No changes\. [\w -]+\."),
        ("console", r"(?s).+"),
    ]:
        both = (ok(run(*line.split(), stdin='"a\\nb\\n"\n')) for run in (old.bare, new.shim))
        theirs, ours = (re.findall(wanted, done.stdout) for done in both)
        assert ours == theirs != []


def test_behind_terragrunt(on):
    output = 'variable "tags" {\n  default = { d = "1" }\n}\noutput "tags" {\n  value = var.tags\n}'
    second = 'dependency "a" {\n  config_path = "../a"\n}\n'
    second += 'inputs = { tags = merge(dependency.a.outputs.tags, { b = "<2>" }) }\n'
    project = on(NEW).write({"a/main.tf": output, "b/main.tf": output, "b/terragrunt.hcl": second})
    project.write({"a/terragrunt.hcl": 'inputs = { tags = { a = "$${x}" } }\n'})
    (project.bin / "terragrunt").symlink_to(binaries.tool("terragrunt"))
    project.env |= OLD | {"TG_TF_PATH": project.shim_path, "TG_NON_INTERACTIVE": "true"}
    ok(project.run("terragrunt", "run", "--all", "apply"))
    shown = ok(project.run("terragrunt", "output", "tags", cwd=project.dir / "b"))
    assert shown.stdout == "a = ${x}\nb = <2>\nd = 1\n"


def test_a_change_to_outputs_alone_is_no_drift(on):
    projects = [on(version).write('output "o" {\n  value = 1\n}\n') for version in ("0.12.31", NEW)]
    line = ("plan", "-detailed-exitcode")
    assert [project.bare(*line).returncode for project in projects] == [0, 2]
    ok(projects[1].shim(*line, TFSHIM_WRITTEN_FOR="0.12"))


def test_a_step_still_gets_its_outputs_behind_the_setup_action(on):
    project = on(NEW).applied('output "o" {\n  value = "a"\n}\n')
    wrapped(project, "setup-action")
    assert ok(project.shim("output", **OLD)).stdout == "o = a\n"
    assert re.match(r"stdout<<\w+\no = a\n", Path(project.env["GITHUB_OUTPUT"]).read_text())


def test_before_0_11_an_apply_asks_nothing_and_is_guarded(on):
    project = on(NEW).write('resource "random_pet" "a" {}\n').init()
    ok(project.shim("apply", **OLD), 1)
    project.env["TFSHIM_WRITTEN_FOR"] = "0.10"
    ok(project.shim("apply"))
    ok(project.shim("apply", "-destroy"), 1)
    code = approval(project.write("").shim("apply"))
    assert list(project.ids()) == ["random_pet.a"]
    ok(project.shim("apply", TFSHIM_APPROVE=code))
    assert project.ids() == {}


def test_a_yes_still_moves_the_state_to_a_changed_backend(on):
    config = 'terraform {\n  backend "local" {}\n}\nresource "terraform_data" "a" {}\n'
    project = on(NEW).applied(config, "-backend-config=path=first")
    line = ("init", "-backend-config=path=second")
    ok(project.shim(*line, stdin="yes\n"), 1)
    ok(project.shim(*line, stdin="yes\n", **OLD))
    assert notes(ok(project.shim(*line, **OLD))) == []
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.13.7", NEW, TOFU])
def test_a_flat_plugin_directory(on, version):
    theirs = 'terraform {\n  required_providers {\n    local = { source = "acme/local" }\n  }\n}\n'
    config = 'resource "random_pet" "a" {}\nmodule "m" {\n  source = "./m"\n}\n'
    project = on(version).write({"infra/main.tf": config + RANDOM_2})
    project.write({"infra/m/main.tf": theirs + 'data "local_file" "f" {\n  filename = "f"\n}\n'})
    project.write({"f": "text"})
    (project.dir / "plugins").symlink_to(binaries.plugins("flat"))
    ok(project.bare("init", "-plugin-dir=plugins", "infra"), 1)
    for _ in ("first", "again"):
        ok(project.shim("init", "-plugin-dir=plugins", "infra"))
    ok(project.shim("apply", "-auto-approve", "infra"))
    ok(project.shim("plan", "-detailed-exitcode", "infra"))


def test_a_flat_plugin_with_no_source_gets_none_made_up(on):
    project = on(NEW).write(
        {"main.tf": 'provider "acme" {}\n', "p/terraform-provider-acme_v1.0.0": ""}
    )
    assert "Add its `source`" in ok(project.shim("init", "-plugin-dir=p"), 1).stderr
    assert not list(project.dir.glob(".terraform/**/*acme*"))


@pytest.mark.parametrize("backend", ["s3"], indirect=True)
@pytest.mark.parametrize("version", [NEW, TOFU])
def test_the_s3_backends_old_settings(on, backend, version):
    def pipeline(**env):
        """Its apply succeeds only if a second run cannot get the lock meanwhile."""
        project = on(version)
        _, body, settings = backend(project)
        body += f'\nlock_table = "{settings.pop("dynamodb_table")}"\nrole_arn = "{role}"'
        rival = f'provisioner "local-exec" {{\ncommand = "! {project.bare_path} plan"\n}}'
        project.write(f'resource "null_resource" "a" {{\n{rival}\n}}\n')
        project.write({"backend.tf": f'terraform {{\nbackend "s3" {{\n{body}\n}}\n}}\n'})
        init = ["init", *(f"-backend-config={name}={value}" for name, value in settings.items())]
        said = [notes(ok(project.shim(*init, **env))) for _ in ("first", "again")]
        return project, said[1], project.shim("apply", "-auto-approve", **env).returncode

    role = "arn:aws:iam::123456789012:role/state"
    _, (said,), status = pipeline()
    assert status == 1 and "does not know lock_table" in said
    project, (said,), status = pipeline(**OLD)
    assert status == 0 and "passed them as dynamodb_table" in said
    used = project.state(".terraform/terraform.tfstate")["backend"]["config"]
    assert (used["assume_role"] or used)["role_arn"] == role
    project.assert_clean()


def test_the_first_output_after_an_apply_starts_its_line(on):
    project = on("1.15.5").write('output "a" { value = "d" }\noutput "b" { value = "e" }')
    assert "\na = d\n" in ok(project.shim("apply", "-auto-approve", **OLD)).stdout
