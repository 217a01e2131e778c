import codecs

import pytest

from integration import binaries
from tests.sandbox import notes, ok

CONFIG = """
variable "s" {
  default = ""
}
variable "l" {
  type    = list(string)
  default = []
}
resource "random_integer" "r" {
  for_each = toset(["1", "a b", "é"])
  min      = 1
  max      = 9
}
output "seen" {
  value = "${var.s}:${join("|", var.l)}"
}
"""
SCRIPT = """
$PSNativeCommandArgumentPassing = $args[0]
$PSNativeCommandUseErrorActionPreference = $true
$ErrorActionPreference = 'Stop'
terraform import 'random_integer.r["a b"]' 5,1,9
terraform import random_integer.r["é"] 6,1,9
terraform state mv random_integer.r["é"] random_integer.r["1"]
terraform plan -target=random_integer.r["é"] -var-file=prod.tfvars -var 'l=["x","y"]' -out=tf.plan
terraform apply tf.plan
terraform state pull | Out-File -Encoding unicode pulled.json
terraform state push pulled.json
terraform plan -detailed-exitcode -target=random_integer.r
"""


@pytest.mark.parametrize("mode", ["Legacy", "Standard"])
def test_powershell(on, mode):
    files = {"main.tf": CONFIG, "prod.tfvars": 's = "prod"\r\n'.encode("utf-16"), "s.ps1": SCRIPT}
    project = on("1.15.5").write(files).init()
    pwsh = (binaries.tool("pwsh"), "-NoProfile", "-NonInteractive", "-File", "s.ps1", mode)
    runtime = {"DOTNET_ROOT": str(binaries.tool("pwsh").parent.parent / "lib" / "dotnet")}
    runtime["PATH"] = f"{project.env['PATH']}:{binaries.tool('pwsh').parent}"
    runtime["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
    bare = runtime | {"PATH": runtime["PATH"].partition(":")[2]}
    assert "Index value required" in ok(project.run(*pwsh, **bare), 1).stderr
    (project.dir / "terraform.tfstate").unlink(missing_ok=True)
    ok(project.run(*pwsh, **runtime))
    found = project.ids()
    assert (found['random_integer.r["1"]'], found['random_integer.r["a b"]']) == ("6", "5")
    assert len(found) == 3 and project.read("pulled.json").startswith(codecs.BOM_UTF16_LE)


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_a_number_that_was_a_key_does_not_destroy(on, version):
    project = on(version).applied('resource "null_resource" "r" {\n  count = 1\n}\n')
    project.write('resource "null_resource" "r" {\n  for_each = toset(["0"])\n}\n')
    ok(project.shim("state", "mv", "null_resource.r[0]", "null_resource.r[0]"))
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_lists_and_files_from_powershell(on, version):
    wide = 's = "é"\r\n'.encode("utf-16")
    project = on(version).write({"main.tf": CONFIG, "p.tfvars": wide}).init()
    args = ("apply", "-auto-approve", "-var-file=p.tfvars", "-var", "l=[x,10.0.0.0/8]")
    ok(project.bare(*args), 1)
    assert len(notes(ok(project.shim(*args)))) == 2
    assert project.state()["outputs"]["seen"]["value"] == "é:x|10.0.0.0/8"
    assert project.read("p.tfvars") == wide and not list(project.tmp.glob("tfshim-*"))

    pulled = codecs.BOM_UTF8 + project.read()
    ok(project.bare("state", "push", "-", stdin=pulled), 1)
    ok(project.shim("state", "push", "-", stdin=pulled))

    marked = 's = "é"'.encode("utf-8-sig")  # which Terraform reads itself
    project.write({"terraform.tfvars": marked, "p.tfvars": marked})
    assert notes(ok(project.shim("plan", "-var-file=p.tfvars", "-var", "typo=1"), 1)) == []
    project.write({"terraform.tfvars": wide})
    assert "terraform.tfvars" in notes(project.shim("plan"))[-1]


def test_a_backend_file_from_powershell(on, http):
    settings = f'address = "{http.url}"\r\n'.encode("utf-16")
    project = on("1.15.5").write(
        {"main.tf": 'terraform {\n backend "http" {}\n}', "b.hcl": settings}
    )
    ok(project.bare("init", "-input=false", "-backend-config=b.hcl"), 1)
    ok(project.shim("init", "-input=false", "-backend-config=b", ".hcl"))
    assert "GET" in http.requests
