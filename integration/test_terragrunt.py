"""terragrunt runs Terraform in a cache. The shim works from a unit's own directory."""

import json

import pytest

from integration import binaries
from tests.sandbox import ok

MODULE = """
variable "prefix" {{}}
variable "length" {{}}
resource "random_pet" "{}" {{
  prefix = var.prefix
  length = var.length
}}
""".format
UNIT = """
terraform {
  source = "../../modules//pet"
  extra_arguments "files" {
    commands           = get_terraform_commands_that_need_vars()
    required_var_files = ["${get_terragrunt_dir()}/unit.tfvars"]
  }
}
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/own.tfstate" }
}
inputs = { prefix = "input" }
"""


@pytest.fixture(params=["beside the unit", "outside the repository"])
def live(on, request):
    project = on("1.15.5").write({"modules/pet/main.tf": MODULE("db"), "modules/pet/moved.tf": ""})
    for name in "ab":
        project.write(
            {f"live/{name}/terragrunt.hcl": UNIT, f"live/{name}/unit.tfvars": "length = 3"}
        )
    (project.bin / "terragrunt").symlink_to(binaries.tool("terragrunt"))
    project.env |= {"TG_TF_PATH": project.shim_path, "TG_NON_INTERACTIVE": "true"}
    if "outside" in request.param:
        project.env["TG_DOWNLOAD_DIR"] = str(project.root / "downloads")
    ok(project.run("terragrunt", "run", "--all", "apply"))
    return project


def addresses(project, unit="a"):
    return [found["name"] for found in project.state(f"live/{unit}/own.tfstate")["resources"]]


def test_each_units_own_settings_count(live):
    live.write({"live/a/.tfshim.toml": 'protect = "random_pet"'})
    destroy = ("destroy", "-auto-approve")
    ok(live.run("terragrunt", *destroy, cwd=live.dir / "live/a"), 77)
    ok(live.run("terragrunt", *destroy, "--working-dir", live.dir / "live/a", cwd=live.home), 77)
    assert live.run("terragrunt", "run", "--all", "destroy").returncode
    assert (addresses(live, "a"), addresses(live, "b")) == (["db"], [])


def test_history_undo_restore_and_doctor(live):
    unit = {"cwd": live.dir / "live/a"}
    forget = ("terragrunt", "state", "rm", "random_pet.db")
    ok(live.run(*forget, **unit))
    assert "state rm" in ok(live.tfshim("history", **unit)).stdout
    assert "state rm" not in ok(live.tfshim("history", cwd=live.dir / "live/b")).stdout
    assert "restored" in ok(live.tfshim("undo", **unit)).stdout
    ok(live.run(*forget, **unit))
    assert ok(live.tfshim("restore", "random_pet.db", **unit)).stderr == ""
    ok(live.run("terragrunt", "plan", "-detailed-exitcode", **unit))

    live.write({"live/b/own.tfstate": "damaged"})
    reports = json.loads(ok(live.tfshim("doctor", "--json", "live/a", "live/b"), 1).stdout)
    assert [bool(report["findings"]) for report in reports["directories"]] == [False, True]


def test_moves_and_check(live):
    live.write({"modules/pet/main.tf": MODULE("new")})
    a, b = ({"cwd": live.dir / "live" / name} for name in "ab")
    ok(live.run("terragrunt", "plan", f"-out={a['cwd']}/p", **a))
    assert "rename" in ok(live.tfshim("check", "p", **a), 77).stdout
    ok(live.tfshim("moves", "--apply", **a))
    assert "moved_2.tf" in ok(live.tfshim("moves", "--write", **b)).stdout
    assert list(live.root.rglob("moved_2.tf")) == [b["cwd"] / "moved_2.tf"]
    assert "0 destroyed" in ok(live.run("terragrunt", "apply", "-auto-approve", **b)).stdout
    assert addresses(live, "a") == addresses(live, "b") == ["new"]


def test_moves_between_two_units(live):
    unit = UNIT.replace("pet", "nothing")
    live.write({"modules/nothing/main.tf": 'variable "length" {}\nprovider "random" {}\n'})
    ok(live.run("terragrunt", "destroy", "-auto-approve", cwd=live.dir / "live/b"))
    live.write({"live/a/terragrunt.hcl": unit.replace('"input"', '"of no use to b"')})
    ok(live.tfshim("moves", "--to", "../b", "--apply", cwd=live.dir / "live/a"))
    assert (addresses(live, "a"), addresses(live, "b")) == ([], ["db"])
    ok(live.tfshim("undo", cwd=live.dir / "live/b"))
    assert (addresses(live, "a"), addresses(live, "b")) == (["db"], [])
