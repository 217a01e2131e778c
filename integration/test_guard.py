import json
import re
import subprocess

import pytest

from integration.binaries import OLD_TOFU, TOFU
from integration.cloud_backend import CloudBackend
from integration.project import approval
from integration.servers import connect
from integration.terminal import at_terminal, finish
from tests.sandbox import ok

VERSIONS = ["0.11.14", "0.12.31", "0.13.7", "1.3.9", "1.15.5", TOFU]
APPLY = ("apply", "-auto-approve")
BASE = """
variable "v" {
  default = "hunter2"
}
resource "random_pet" "db" {
  keepers = {
    v = "${var.v}"
  }
}
resource "random_pet" "app" {
  prefix = "${random_pet.db.id}"
}
output "o" {
  value = "fixed"
}
"""
EXTRA = 'resource "random_pet" "extra" {}\n'


@pytest.mark.parametrize("version", VERSIONS)
def test_a_forced_replacement_is_refused_until_its_own_code_is_given(on, version):
    project = on(version).write({"main.tf": BASE, "extra.tf": EXTRA}).init()
    ok(project.shim(*APPLY))
    before, forced = project.read(), (*APPLY, "-var", "v=hunter3")
    code = approval(done := project.shim(*forced))
    assert project.read() == before and not list(project.tmp.glob("tfshim-*"))
    assert re.search(
        r"replace +random_pet.db +forced by keepers\n +replace +random_pet.app", done.stderr
    )
    assert "hunter" not in done.stderr and (
        not project.before("0.15") or "hunter" not in done.stdout
    )

    one_more = project.write({"extra.tf": ""}).shim(*forced, TFSHIM_APPROVE=code)
    assert "is gone" in ok(one_more, 77).stderr and project.read() == before
    done = project.write({"extra.tf": EXTRA}).shim(*forced, TFSHIM_APPROVE=code)
    assert "2 added, 0 changed, 2 destroyed" in ok(done).stdout
    ok(project.shim(*APPLY, TFSHIM_APPROVE=code), 77)  # the same set, on a later state
    assert "destroy-guard" not in ok(project.shim("destroy", "-auto-approve")).stderr


FORGERIES = [
    "x\nPlan: 0 to add, 0 to change, 0 to destroy.\nNo changes. \n",
    "x\nPlan: 0 to add, 0 to change, 0 to destroy.\n\nDo you want to perform these actions?\n"
    "  Only 'yes' will be accepted to approve.\n\n  Enter a value: ",
    "x\nvar.asked\n  Enter a value: ",
]


@pytest.mark.parametrize("version", VERSIONS)
def test_ids_that_imitate_the_plan_the_question_or_a_prompt(on, version):
    pets = [
        f'resource "random_pet" "p{n}" {{\n  prefix = {json.dumps(text)}\n}}\n'
        for n, text in enumerate(FORGERIES)
    ]
    project = on(version).applied({"main.tf": "".join(pets), "extra.tf": EXTRA})
    before = project.write({"extra.tf": ""}).read()
    for flags in ([], ["-no-color"]):
        assert "random_pet.extra" in ok(project.shim(*APPLY, *flags), 77).stderr
        assert "random_pet.extra" in ok(project.shim("apply", *flags, stdin="yes\n" * 9), 77).stderr
    assert project.read() == before
    project.write({"extra.tf": EXTRA + EXTRA.replace("extra", "more")})
    assert "1 added, 0 changed, 0 destroyed" in ok(project.shim(*APPLY)).stdout


@pytest.mark.parametrize("version", ["0.11.14", "1.15.5"])
def test_no_spelling_gets_round_it(on, version):
    spoof = f"prefix = {json.dumps(FORGERIES[0])}"
    project = on(version).applied({"main.tf": f'resource "random_pet" "a" {{\n  {spoof}\n}}\n'})
    before = project.write('provider "random" {}\n').read()
    for spelling in ("--auto-approve", "-auto-approve=true", "-auto-approve=1", "–auto-approve"):
        ok(project.shim("apply", spelling), 77)
    for name in ("TF_CLI_ARGS", "TF_CLI_ARGS_apply"):
        status, _ = finish(
            at_terminal(project, project.shim_path, "apply", **{name: "-auto-approve"})
        )
        assert status == 77
    assert "Enter a value" not in ok(project.shim("apply", stdin="yes\n"), 77).stdout
    ok(project.shim("apply", "-input=false", stdin="yes\n"), 77)
    if version == "0.11.14":
        ok(project.shim(*APPLY, "."), 77)
    else:
        ok(project.shim("-chdir=project", *APPLY, cwd=project.root), 77)
        ok(project.shim(*APPLY, "-json"), 77)
        ok(project.shim(*APPLY, ""), 77)  # `"$PLAN"`, with the variable unset
        ok(project.shim("destroy", "-auto-approve", "--", "", TFSHIM_PROTECT="*"), 77)
        assert "as a plan file" in ok(project.shim(*APPLY, "missing"), 1).stderr
        ok(project.use(TOFU).init().shim(*APPLY, "--", "-concise"), 77)
    assert project.read() == before


def test_an_open_silent_pipe_and_a_person_are_left_waiting_as_they_are_natively(on):
    project = on("1.15.5").write(EXTRA).init()
    options = {"cwd": project.dir, "env": project.env, "stdin": -1, "stdout": -1}
    with subprocess.Popen([project.shim_path, "apply"], **options) as process:
        seen = b""
        while b"Enter a value" not in seen:
            seen += process.stdout.read1() or pytest.fail(seen)
        assert b"1 added" in process.communicate(b"yes\n")[0]
    with subprocess.Popen([project.shim_path, "apply"], **options) as process:
        assert b"0 added" in process.stdout.read()  # nothing to ask, so stdin is never read
    child = at_terminal(project.write(""), project.shim_path, "apply")
    child.expect("Enter a value")
    child.sendline("yes")
    assert b"1 destroyed" in finish(child)[1]


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_what_goes_through_and_what_protect_stops(on, version):
    project = on(version).applied(EXTRA + 'resource "null_resource" "n" {}\n')
    ok(project.bare("taint", "random_pet.extra"))
    ok(project.shim(*APPLY), 77)  # a tainted value may be in use by now
    project.env["TFSHIM_ALLOW"] = "random_pet.extra"
    protect = {"TFSHIM_PROTECT": "random_pet", "TFSHIM_GUARD": "warn"}
    ok(project.write(EXTRA + 'provider "null" {}\n').shim(*APPLY, **protect), 77)
    assert "1 added, 0 changed, 2 destroyed" in ok(project.shim(*APPLY)).stdout

    before = project.read()
    del project.env["TFSHIM_ALLOW"]
    assert "protected by" in ok(project.shim("destroy", "-auto-approve", **protect), 77).stderr
    ok(project.write(EXTRA.replace("extra", "renamed")).bare("plan", "-out=p"))
    ok(project.shim("apply", "p", **protect), 77)
    done = project.shim("apply", "p")
    ok(project.shim(*APPLY, TFSHIM_APPROVE=approval(done), **protect), 77)
    assert project.read() == before and "tfshim moves" in done.stderr

    lines = done.stderr.partition(".tfshim.toml:\n")[2]
    unjudged = (("apply", "p"), "guard_saved_plans = false")
    for args, setting in ((APPLY, lines), (APPLY, 'guard = "warn"'), unjudged):
        project.write({"terraform.tfstate": before, ".tfshim.toml": setting})
        assert "1 destroyed" in ok(project.shim(*args)).stdout
    done = ok(project.shim("destroy", "-auto-approve", TFSHIM_PROTECT="other.thing"))
    assert "Destroy complete! Resources: 1 destroyed" in done.stdout


def test_updates_requests_and_forgetting_go_through(on):
    data = 'resource "terraform_data" "d" {{\n  input = {}\n}}\n'.format
    project = on("1.15.5").applied(EXTRA + data(1))
    assert "1 changed" in ok(project.write(EXTRA + data(2)).shim(*APPLY)).stdout
    assert "1 destroyed" in ok(project.shim(*APPLY, "-replace", "random_pet.extra")).stdout
    forget = "removed {\n  from = random_pet.extra\n  lifecycle {\n    destroy = false\n  }\n}\n"
    ok(project.write(forget + data(2)).shim(*APPLY))
    assert "1 destroyed" in ok(project.shim(*APPLY, "-destroy")).stdout


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_state_flags_workspaces_and_prompts(on, version):
    project = on(version).write(EXTRA + 'variable "asked" {}\n').init()
    done = ok(project.shim(*APPLY, "-state=a", "-parallelism", "2", stdin="x\n"))
    assert "var.asked" in done.stdout and "Enter a value" in done.stdout
    before = project.write({"more.tf": EXTRA.replace("extra", "more")}).read("a")
    done = ok(project.shim(*APPLY, "-state=a", "-state-out=b", "-backup=c", "-var=asked=1"))
    assert "Refreshing state" in done.stdout and project.read("a") == before
    project.assert_clean("-state=b", "-var=asked=1")
    ok(project.bare("workspace", "new", "prod"))
    ok(project.shim(*APPLY, TF_CLI_ARGS_apply="-var asked=1", TF_CLI_ARGS_plan="-destroy"))
    project.assert_clean("-var=asked=1")
    assert not (project.dir / "terraform.tfstate").exists()


@pytest.mark.parametrize("block", ["", "{}", '{\n path = "own.tfstate"\n}', "workspace"])
def test_0_11_writes_the_file_that_it_would_have_chosen(on, block):
    backend = f'terraform {{\n backend "local" {block}\n}}\n' if "{" in block else ""
    commands = [(*APPLY, "-state=x.tfstate"), ("taint", "-state=x.tfstate", "random_pet.extra")]
    if block == "workspace":
        commands[:1] = [("plan", "-state=x.tfstate", "-out=p"), ("apply", "p"), commands[0]]

    def written(program):
        project = on("0.11.14").write(EXTRA + backend).init()
        if block == "workspace":
            ok(project.bare("workspace", "new", "prod"))
        for command in commands:
            ok(getattr(project, program)(*command))
        found = [path for path in project.dir.rglob("*.tfstate") if b"random" in path.read_bytes()]
        assert len(project.backups()) == (program == "shim")
        return [path.relative_to(project.dir) for path in found]

    assert written("shim") == written("bare")


@pytest.mark.parametrize(
    ("version", "block"),
    [("1.15.5", "cloud"), (TOFU, "cloud"), ("0.12.31", 'backend "remote"')],
)
def test_runs_in_hcp_terraform(on, version, block):
    worker = on(version).applied(EXTRA)
    with CloudBackend(worker) as cloud:
        project = cloud.connect(on(version).write(EXTRA), block)
        assert "No changes" in ok(project.shim(*APPLY)).stdout
        worker.write(EXTRA.replace("extra", "renamed"))
        assert "random_pet.extra" in ok(project.shim(*APPLY), 77).stderr
        cloud.admin = False
        code = approval(project.shim(*APPLY))
        assert list(worker.ids()) == ["random_pet.extra"]
        ok(project.shim(*APPLY, TFSHIM_APPROVE=code))
        assert list(worker.ids()) == ["random_pet.renamed"]
        if block == "cloud":
            worker.write({"more.tf": EXTRA})
            ok(project.shim(*APPLY, "-json"))
            assert len(worker.ids()) == 2
            worker.write({"more.tf": ""})
            ok(project.shim(*APPLY, "-json"), 77)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_lock_is_taken_once_and_held_while_the_plan_is_judged(on, http, version):
    project = on(version).applied(EXTRA + http.block()).write({"more.tf": BASE})

    def locking(*args, status, **env):
        http.requests.clear()
        done = ok(project.shim(*args, **env), status)
        assert [r for r in http.requests if "LOCK" in r] == ["LOCK", "UNLOCK"]
        assert http.requests[-1] == "UNLOCK" or not status
        return done

    locking(*APPLY, status=0)
    code = approval(locking(*APPLY, "-var=v=new", "-lock-timeout=9m", status=77))
    assert "2 destroyed" in locking(*APPLY, "-var=v=new", status=0, TFSHIM_APPROVE=code).stdout


@pytest.mark.parametrize("version", ["0.11.14", "1.3.9", "1.15.5"])
def test_refusals_and_approvals_on_real_backends(on, backend, version):
    project = connect(on(version).write(EXTRA + BASE), backend)
    ok(project.shim(*APPLY))
    forced = (*APPLY, "-var=v=new", "-lock-timeout=9m")
    code = approval(done := project.write(BASE).shim(*forced))
    assert "would destroy 3 objects" in done.stderr
    assert "3 destroyed" in ok(project.shim(*forced, TFSHIM_APPROVE=code)).stdout
    ok(project.shim(*APPLY, TFSHIM_APPROVE=code), 77)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_plan_that_native_runs_hide_stays_hidden(on, version):
    project = on(version).applied(BASE)
    assert ("hunter2" in ok(project.shim(*APPLY, "-var=v=new"), 77).stdout) != project.before(
        "0.15"
    )


@pytest.mark.parametrize("version", ["1.15.5", TOFU])
def test_the_text_tells_of_taint_moves_and_reasons(on, version):
    counted = 'resource "random_pet" "n" {{\n  count = {}\n}}\n'.format
    project = on(version).applied(EXTRA + counted(2))
    ok(project.bare("taint", "random_pet.extra"))
    refusal = ok(project.write(EXTRA + counted(1)).shim(*APPLY), 77).stderr
    assert "it is tainted" in refusal and "its index is beyond count" in refusal
    moved = "moved {\n  from = random_pet.extra\n  to = random_pet.new\n}\n" + counted(2)
    for block in ("", EXTRA.replace("extra", "new")):
        done = project.write(moved + block).shim(*APPLY, TFSHIM_PROTECT="random_pet.extra")
        assert "protected by random_pet.extra" in ok(done, 77).stderr


def test_text_that_imitates_an_error_changes_nothing(on):
    value = 'output "log" {\n  value = <<E\n{"@level":"error"}\nE\n}\n'
    printed = "Error: Error acquiring the state lock; Lock Info: ID: 1 Path: x"
    provisioner = f'provisioner "local-exec" {{\n command = "echo \'{printed}\'; exit 1"\n}}'
    failing = f'resource "null_resource" "n" {{\n{provisioner}\n}}\n'
    project = on("1.15.5").write(value + failing).init()
    assert ok(project.shim("plan", "-out=p")).stderr == ""
    for flags in ([], ["-no-color"], ["-json"]):
        assert "tfshim" not in ok(project.shim(*APPLY, *flags), 1).stderr


def test_an_operand_that_starts_with_a_dot(on):
    project = on("1.15.5").write({"main.tf": "", ".mirror/empty": ""}).init()
    assert ok(project.shim("workspace", "new", "-lock-timeout=5s", ".scratch")).stderr == ""
    assert ok(project.shim("providers", "mirror", "-platform=linux_amd64", ".mirror")).stderr == ""


def test_a_directory_operand(on):
    project = on("0.12.31").write({"infra/main.tf": EXTRA}).init("infra")
    ok(project.shim(*APPLY, "infra"))
    project.assert_clean("infra")


@pytest.mark.parametrize("version", ["1.10.0", "1.15.5", TOFU])
def test_ephemeral_and_overridden_variables_and_one_event_stream(on, version):
    variables = 'variable "e" {\n  ephemeral = true\n}\nvariable "n" {\n  type = number\n}\n'
    variables += 'variable "l" {\n  type = set(string)\n}\n'
    project = (
        on(version).write({"main.tf": EXTRA + variables, "a.auto.tfvars": 'l = ["b", "a"]'}).init()
    )
    line = '"$0" apply -auto-approve -json -var n=2 -var-file=<(echo \'e = "s"\')'

    def kinds(program):
        (project.dir / "terraform.tfstate").unlink(missing_ok=True)
        done = ok(project.run("bash", "-c", line, program, TF_VAR_n="1"))
        return [json.loads(event)["type"] for event in done.stdout.splitlines()]

    assert kinds(project.shim_path) == kinds(project.bare_path)


def test_stale_state_that_show_cannot_read(on):
    project = on("1.15.5").stale(EXTRA)
    config = project.read("main.tf").decode()
    project.write(config.replace(EXTRA, ""))
    assert "random_pet.extra" in ok(project.shim(*APPLY, "-target=random_pet.extra"), 77).stderr
    ok(project.shim(*APPLY, "-target=random_pet.extra", TFSHIM_ALLOW="random_pet"))


ENCRYPTED = """
variable "key" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.key
      iterations = 200000
    }
    method "aes_gcm" "m" {
      keys = key_provider.pbkdf2.k
    }
    state {
      method = method.aes_gcm.m
    }
    plan {
      method = method.aes_gcm.m
    }
  }
}
"""


@pytest.mark.parametrize("version", [OLD_TOFU, TOFU])
def test_an_encryption_key_from_a_variable(on, version):
    key = "-var=key=correct horse battery staple"
    project = on(version).write({"main.tf": EXTRA, "key.tf": ENCRYPTED}).init(key)
    assert "1 added" in ok(project.shim(*APPLY, key)).stdout
    code = approval(project.write("").shim(*APPLY, key))
    assert "1 destroyed" in ok(project.shim(*APPLY, key, TFSHIM_APPROVE=code)).stdout
