"""Other people's programs, calling the shim with its default settings."""

import sys

import pytest

from integration import binaries
from tests.sandbox import ok

CONFIG = """
variable "names" {
  type = list(string)
}
resource "random_pet" "p" {
  for_each = toset(var.names)
}
output "names" {
  value = var.names
}
"""
TFTEST = """
import tftest
client = tftest.TerraformTest(".", ".", binary="terraform")
client.setup(cleanup_on_exit=False)
names = {"names": '["a b", "c"]'}
assert len(client.plan(output=True, tf_vars=names).resource_changes) == 2
client.apply(tf_vars=names)
assert client.output()["names"] == ["a b", "c"] and len(client.state_pull().resources) == 1
try:
    client.apply(tf_vars={"names": '["c"]'})
except tftest.TerraformTestError:
    pass
assert client.output()["names"] == ["a b", "c"], "the guard did not hold"
client.destroy(tf_vars=names)
"""
PYTHON_TERRAFORM = """
from python_terraform import Terraform
client = Terraform(variables={"names": ["a b", "c"]})
assert client.init()[0] == 0 and client.plan()[0] == 2
assert client.apply(skip_plan=True)[0] == 0 and client.plan()[0] == 0
assert client.output()["names"]["value"] == ["a b", "c"]
assert client.apply(skip_plan=True, var={"names": ["c"]})[0] == 77
assert client.destroy()[0] == 0  # with -force, which Terraform itself no longer takes
"""


@pytest.mark.parametrize("script", [TFTEST, PYTHON_TERRAFORM], ids=["tftest", "python-terraform"])
def test_python_clients(on, script):
    project = on("1.15.5").write(CONFIG)
    ok(project.run(sys.executable, "-c", script))
    assert project.state()["resources"] == []


def test_terragrunt(on):
    project = on("1.15.5").write(
        {"main.tf": CONFIG, "terragrunt.hcl": 'inputs = { names = ["a"] }'}
    )

    def terragrunt(*args, status=0):
        program = binaries.tool("terragrunt")
        return ok(
            project.run(program, *args, TG_TF_PATH=project.shim_path, TG_NON_INTERACTIVE="true"),
            status,
        )

    terragrunt("plan", "-detailed-exitcode", status=2)
    terragrunt("apply", "-auto-approve")
    assert terragrunt("output", "-json", "names").stdout.strip() == '["a"]'
    assert (
        "TFSHIM_APPROVE" in terragrunt("apply", "-auto-approve", "-var=names=[]", status=77).stderr
    )
    assert "1 destroyed" in terragrunt("destroy", "-auto-approve").stdout
