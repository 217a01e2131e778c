"""`init` that would copy one state over another, and `repair` that upgrades one for good."""

import pytest

from integration import binaries
from integration.binaries import TOFU
from integration.http_backend import HttpBackend
from integration.project import approval
from integration.terminal import at_terminal, finish
from integration.test_history import uuids
from tests import builders
from tests.sandbox import ok

APPLY = ("apply", "-auto-approve")
PARTIAL = {"backend.tf": 'terraform {\n  backend "http" {}\n}\n'}


@pytest.fixture
def prod(on):
    with HttpBackend() as server:
        server.flag = f"-backend-config=address={server.url}"
        on("0.13.7").write(PARTIAL).applied(uuids("prod"), server.flag)
        yield server


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5"])
def test_a_yes_from_a_pipe_is_refused_and_a_no_goes_on(on, http, prod, version):
    dev = f"-backend-config=address={http.url}"
    project, theirs = on(version).write(PARTIAL).applied(uuids("dev"), dev), prod.data
    init = ("init", *["-migrate-state"] * (version != "0.13.7"), prod.flag)
    assert ok(project.shim("init", dev, stdin="yes\n")).stderr == ""
    code = approval(project.shim(*init, stdin="yes\n"))
    ok(project.shim(*init, stdin="no\n"))
    assert prod.data == theirs and list(project.ids()) == ["random_uuid.prod"]

    done = project.init("-reconfigure", dev).shim(*init, stdin="yes\n", TFSHIM_APPROVE=code)
    assert "kept a copy" in ok(done).stderr and list(project.ids()) == ["random_uuid.dev"]
    ok(project.tfshim("undo"))
    assert list(builders.ids(prod.state)) == ["random_uuid.prod"]


def test_a_person_decides_and_can_go_back(on, prod):
    project = on("1.15.5").applied(uuids("dev"))
    local = project.ids()
    child = at_terminal(project.write(PARTIAL), project.shim_path, "init", prod.flag)
    child.expect("Enter a value")
    child.sendline("yes")
    assert finish(child)[0] == 0 and project.ids() == local and project.read() == b""
    ok(project.tfshim("undo"))
    assert (list(project.ids()), builders.ids(project.state())) == (["random_uuid.prod"], local)


def test_a_no_to_a_first_migration_empties_the_local_state(on, http):
    project = on("1.15.5").applied(uuids("dev"))
    local = project.ids()
    assert (
        "kept a copy"
        in ok(
            project.write(PARTIAL).shim("init", f"-backend-config=address={http.url}", stdin="no\n")
        ).stderr
    )
    assert (project.read(), http.data) == (b"", b"")  # the fault
    ok(project.tfshim("undo"))
    assert builders.ids(project.state()) == local


def test_a_workspace_is_copied_over_a_backend_that_has_none(on, prod):
    project = on("1.15.5").write(uuids("dev")).init()
    ok(project.bare("workspace", "new", "trial"))
    ok(project.bare(*APPLY))
    code = approval(project.write(PARTIAL).shim("init", "-force-copy", prod.flag))
    assert list(builders.ids(prod.state)) == ["random_uuid.prod"]
    ok(project.shim("init", "-force-copy", prod.flag, TFSHIM_APPROVE=code))
    assert list(builders.ids(prod.state)) == ["random_uuid.dev"]  # the fault
    ok(project.tfshim("undo"))
    assert list(builders.ids(prod.state)) == ["random_uuid.prod"]


def test_variables_in_opentofus_backend_block(on, http, prod):
    block = 'variable "url" {}\nlocals {\n  url = var.url\n}\n'
    block += 'terraform {\n  backend "http" {\n    address = local.url\n  }\n}\n'
    project = on(TOFU).applied(uuids("dev"))
    project.write({"backend.tf": block, "terraform.tfvars": f'url = "{http.url}"'})
    assert "force-copy" not in ok(project.shim("init", "-force-copy")).stderr
    code = approval(project.shim("init", "-force-copy", f"-var=url={prod.url}"))
    with HttpBackend() as twin:
        twin.data = prod.data
        ok(project.shim("init", "-force-copy", f"-var=url={twin.url}", TFSHIM_APPROVE=code), 77)
        http.hook = prod.hook = twin.hook = lambda _: 403
        code = approval(project.shim("init", "-force-copy", f"-var=url={prod.url}"))
        ok(project.shim("init", "-force-copy", f"-var=url={twin.url}", TFSHIM_APPROVE=code), 77)


def from_0_11(on, config="", **files):
    project = on("0.11.14").write(files).applied(uuids("a") + config)
    return project, project.pull()


def test_repair_covers_every_workspace_and_undo_gives_them_back(on):
    project, _ = from_0_11(on, 'variable "v" {\n  default = "default"\n}\n')
    ok(project.bare("workspace", "new", "prod"))
    ok(project.bare(*APPLY))
    paths = ("terraform.tfstate", "terraform.tfstate.d/prod/terraform.tfstate")
    before = list(map(project.read, paths))
    project.use("1.15.5").write(
        {"main.tf": uuids("a") + 'variable "v" {}\n', "default.tfvars": "v = 1", "prod.tfvars": ""}
    )
    args = ("repair", "--yes", "--", "-var-file={workspace}.tfvars")
    assert "workspace prod" in ok(project.tfshim(*args), 1).stderr
    assert list(map(project.read, paths)) == before and project.backups() == []
    assert not (project.dir / ".terraform.lock.hcl").exists()
    ok(project.write({"prod.tfvars": "v = 2"}).tfshim(*args))
    assert sorted(backup.read_bytes() for backup in project.backups()) == sorted(before)
    for name in ("default", "prod"):
        ok(project.init().bare("plan", "-detailed-exitcode", "-var=v=1", TF_WORKSPACE=name))
    ok(project.tfshim("undo"))
    assert list(map(project.read, paths)) == before
    project.use("0.11.14").init().assert_clean("-var=v=1")


def test_repair_writes_nothing_that_no_release_can_plan(on):
    project, _ = from_0_11(on, 'output "o" {\n  value = "${map("a", "b")}"\n}\n')
    before = project.use("1.15.5").read()
    assert "cannot plan" in ok(project.tfshim("repair", "--yes"), 1).stderr
    approval(project.write(uuids("renamed")).tfshim("repair", "--yes"))
    assert project.read() == before


def test_repair_takes_a_source_only_from_the_configuration(on):
    project = on("0.12.31").applied(uuids("a"))
    theirs = project.read().replace(b"provider.random", b"provider.dice")
    config = 'resource "random_uuid" "a" {\n  provider = dice\n}\n'
    project.use("1.15.5").write({"main.tf": config, "terraform.tfstate": theirs})
    assert "`source`" in ok(project.tfshim("repair", "--yes"), 1).stderr
    assert project.read() == theirs

    source = next(binaries.plugins("mirror").glob("*terraform*/hashicorp/random/3.1.0/*/*"))
    copy = project.root / "mirror" / "example.com/acme/dice/3.1.0" / source.parent.name
    copy.mkdir(parents=True)
    (copy / "terraform-provider-dice_v3.1.0").symlink_to(source)
    settings = project.read("../home/cli.tfrc").decode()
    project.write(
        {
            "../home/cli.tfrc": settings.replace(
                str(binaries.plugins("mirror")), str(project.root / "mirror")
            )
        }
    )
    wanted = (
        'terraform {\n required_providers {\n dice = { source = "example.com/acme/dice" }\n}\n}\n'
    )
    ok(project.write(config + wanted).tfshim("repair", "--yes"))
    assert b"example.com/acme/dice" in project.read()
    project.init().assert_clean()


@pytest.mark.parametrize("old", ["0.11.14", "0.12.31"])
def test_repair_of_remote_state_keeps_its_own_format_or_needs_an_approval(on, http, old):
    project = on(old).applied(uuids("a") + http.block())
    stored, before = http.state, http.data
    ok(project.use("1.15.5").shim("init", "-reconfigure"), 1)
    refusal = project.tfshim("repair", "--yes")
    assert f"tfshim get {old[:4]}" in ok(refusal, 77).stderr and http.data == before

    at_hand = project.home / "tfshim" / "versions" / "terraform" / old / "terraform"
    at_hand.parent.mkdir(parents=True)
    at_hand.symlink_to(binaries.terraform(old))
    ok(project.tfshim("repair", "--yes"))
    (backup,) = project.backups()
    assert project.state(backup) == stored
    project.init().assert_clean()
    assert str(backup) in ok(project.tfshim("undo"), 1).stderr

    at_hand.unlink()
    http.data = before
    ok(project.tfshim("repair", "--yes", TFSHIM_APPROVE=approval(refusal)))


@pytest.mark.parametrize("command", [APPLY, ("refresh",), ("taint", "random_uuid.a")])
def test_an_approved_upgrade_can_be_taken_back(on, command):
    project, _ = from_0_11(on)
    before = project.use("0.12.31").init().read()
    ok(project.shim(*command, TFSHIM_APPROVE=approval(project.shim(*command))))
    assert project.state()["version"] == 4
    ok(project.tfshim("undo"))
    assert project.read() == before
