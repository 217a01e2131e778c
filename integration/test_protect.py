"""Protection only adds up: no nearer file, link, cache, setting or rename takes it away."""

import pytest

from integration.binaries import TOFU
from tests.sandbox import ok

APPLY, DESTROY = ("apply", "-auto-approve"), ("destroy", "-auto-approve")
PET = 'resource "random_pet" "{}" {{}}\n'.format
PROTECT = {"../.tfshim.toml": 'protect = ["random_pet.db"]'}


def refused(done):
    assert "protected by" in ok(done, 77).stderr


def test_no_setting_takes_it_away(on):
    project = on("1.15.5").applied({"main.tf": PET("db"), **PROTECT})
    for nearer in ('allow = ["*"]', 'guard = "off"', 'disable = ["all"]', "protect = []"):
        refused(project.write({".tfshim.toml": nearer}).shim(*DESTROY))
    for _ in ("worked out", "cached"):
        refused(project.shim(*DESTROY, TFSHIM_DISABLE="all"))
        refused(project.shim("state", "rm", "random_pet.db", TFSHIM_DISABLE="all"))
    assert "1 destroyed" in ok(project.shim(*DESTROY, TFSHIM_GUARD="off")).stdout


def test_a_link_out_of_the_repository(on):
    project = on("1.15.5").applied(PET("db"))
    repository = project.write({"../repo/.tfshim.toml": 'protect = "random_pet"'}).root / "repo"
    (link := repository / "prod").symlink_to(project.dir)
    ok(project.shim("validate"))  # a decision that was stored without the link
    refused(project.shim(*DESTROY, cwd=link, PWD=str(link)))
    refused(project.shim("-chdir=prod", *DESTROY, cwd=repository))


@pytest.mark.parametrize("version", ["1.15.5", TOFU])
def test_blocks_that_forget_or_rename(on, version):
    project = on(version).applied({"main.tf": PET("db"), **PROTECT})
    before = project.read()
    forget = "removed {\n  from = random_pet.db\n  lifecycle {\n    destroy = false\n  }\n}\n"
    rename = PET("new") + "moved {\n  from = random_pet.db\n  to = random_pet.new\n}\n"
    for text in (forget, rename):
        assert "protected by" in ok(project.write(text).shim("plan", "-out=p")).stderr
        refused(project.shim(*APPLY))
        refused(project.shim("apply", "p"))
    refused(project.shim(*APPLY, "-refresh-only"))
    refused(project.shim("refresh"))
    assert project.read() == before
    ok(project.shim(*APPLY, TFSHIM_PROTECT="random_pet.new"))
    assert list(project.ids()) == ["random_pet.new"]


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_state_commands(on, version):
    files = {
        "main.tf": 'module "m" {\n  source = "./m"\n}\n' + PET("other"),
        "m/main.tf": PET("db"),
    }
    project = on(version).applied(files | {".tfshim.toml": 'protect = "module.m.random_pet.db"'})
    before = project.read()
    refused(project.shim("state", "mv", "module.m", "module.n"))
    refused(project.shim("state", "mv", "module.m.random_pet.db", "random_pet.db"))
    refused(project.shim("state", "mv", "-state-out=b", "module.m", "module.m"))
    refused(project.shim("state", "rm", "module.m"))
    assert project.read() == before
    ok(project.shim("state", "mv", "random_pet.other", "random_pet.free"))
    ok(project.shim("state", "mv", "module.m", "module.n", TFSHIM_PROTECT="module.n"))


def test_moves(on):
    project = on("1.15.5").applied({"main.tf": PET("db"), **PROTECT}).write(PET("new"))
    for how in ("--apply", "--write"):
        refused(project.tfshim("moves", how))
    ok(project.tfshim("moves", "--apply", TFSHIM_PROTECT="random_pet.new"))
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5"])
def test_a_pattern_beside_a_named_directory_holds_for_later_commands(on, version):
    config = (
        'variable "n" { default = 1 }\nresource "null_resource" "x" {\n triggers = { n = var.n }\n}'
    )
    project = on(version).write(
        {"infra/main.tf": config, "infra/.tfshim.toml": 'protect = "null_resource"'}
    )
    for args in (["init"], ["apply", "-auto-approve"], ["plan", "-var=n=2", "-out=p"]):
        ok(project.shim(*args, "infra"))
    ok(project.tfshim("check", "p"), 77)
    for args in (("apply", "p"), ("state", "rm", "null_resource.x")):
        ok(project.shim(*args), 77)
