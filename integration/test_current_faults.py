"""Faults of the releases that most people run: bare, through the shim, and left alone."""

import json
import re
import shlex
import shutil
import zipfile

import pytest

from integration.binaries import OLD_TOFU, TOFU
from integration.http_backend import HttpBackend
from integration.project import follow
from integration.wrappers import wrapped
from tests.sandbox import notes, ok

APPLY = ("apply", "-auto-approve")
ONE = 'resource "terraform_data" "a" {}\n'
TWO = ONE + 'resource "terraform_data" "b" {}\n'
POOL = """variable "n" { default = 1 }
resource "terraform_data" "node" { count = var.n }
resource "terraform_data" "pool" { input = terraform_data.node[*].id }
"""
FAILING = ("-var=n=3", "-target=terraform_data.node[2]", "-target=terraform_data.pool")


def assert_the_pool_is_updated(project, before):
    assert project.ids()["terraform_data.pool"] == before["terraform_data.pool"]
    planned = ok(project.bare("plan", "-no-color", "-var=n=3")).stdout
    assert "pool will be updated in-place" in planned and "1 to add, 1 to change, 0 to" in planned


@pytest.mark.parametrize("version", ["1.13.5", TOFU])
def test_a_failed_update_on_http_state(on, http, version):
    project = on(version).write({"backend.tf": http.block()}).applied(POOL)
    before, stored = project.ids(), http.data
    ok(project.bare(*APPLY, *FAILING), 1)
    assert "terraform_data.pool" not in project.ids()  # the fault

    http.data, http.requests = stored, []

    def a_rival_writes_after_the_shims_read(method):
        since = http.requests[http.requests.index("UNLOCK") :] if "UNLOCK" in http.requests else []
        if method == "GET" and since.count("GET") == 2:
            assert b'"pool"' not in http.data
            http.state = http.state | {"serial": http.state["serial"] + 1, "outputs": rivals}

    rivals = {"rival": {"type": "string", "value": "kept"}}
    http.hook = a_rival_writes_after_the_shims_read
    (said,) = notes(ok(project.shim(*APPLY, *FAILING), 1))
    assert said.endswith(
        "dropped terraform_data.pool from the state as its update failed; put it back"
    )
    assert http.state["outputs"] == rivals
    assert_the_pool_is_updated(project, before)


@pytest.mark.parametrize("way", ["a saved plan", "-json", "no guard", "a move", "an unsaved state"])
def test_a_failed_update_by_every_way_of_applying(on, http, way):
    project = on("1.13.5").write({"backend.tf": http.block()} if way == "an unsaved state" else {})
    before = project.applied(POOL.replace('"pool"', '"old"') if way == "a move" else POOL).ids()
    if way == "a saved plan":
        ok(project.bare("plan", *FAILING, "-out=p"))
        ok(project.shim("apply", "p"), 1)
    elif way == "a move":
        project.write(POOL + "moved {\n from = terraform_data.old\n to = terraform_data.pool\n}")
        ok(project.shim(*APPLY, *FAILING, "-target=terraform_data.old"), 1)
        before["terraform_data.pool"] = before["terraform_data.old"]
    elif way == "an unsaved state":
        http.hook = lambda method: 400 if method == "POST" else None
        ok(project.shim(*APPLY, *FAILING), 1)
        http.hook = lambda method: None
        ok(project.shim("state", "push", "errored.tfstate"))
    else:
        flags, guard = (["-json"], "refuse") if way == "-json" else ([], "off")
        ok(project.shim(*APPLY, *FAILING, *flags, TFSHIM_GUARD=guard), 1)
    assert_the_pool_is_updated(project, before)


@pytest.mark.parametrize("kind", ["setup-action", "tfenv", "banner"])
def test_a_failed_update_behind_a_wrapper_in_a_second_workspace(on, kind):
    project = on("1.13.5").applied(POOL)
    ok(project.bare("workspace", "new", "prod"))
    ok(project.bare(*APPLY))
    before, default = project.ids(), project.read()
    wrapped(project, kind)
    assert "put it back" in ok(project.shim(*APPLY, *FAILING), 1).stderr
    assert project.read() == default
    assert_the_pool_is_updated(project.use("1.13.5"), before)  # without the wrapper


def test_an_object_that_cannot_be_put_back_at_once_can_be_restored(on, http):
    project = on("1.13.5").write({"backend.tf": http.block()}).applied(POOL)
    before, http.requests = project.ids(), []
    http.hook = lambda method: 403 if method == "LOCK" and "UNLOCK" in http.requests else None
    (said,) = notes(ok(project.shim(*APPLY, *FAILING), 1))
    assert "access to the state's lock was denied" in said
    http.hook = lambda method: None
    ok(project.tfshim(*shlex.split(re.search("`tfshim (.*)`", said)[1])))
    assert_the_pool_is_updated(project, before)


def test_an_encrypted_state_gets_its_object_back_and_stays_encrypted(on):
    project = on(TOFU)
    project.env["TF_ENCRYPTION"] = """key_provider "pbkdf2" "k" { passphrase = "0123456789abcdef" }
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
state { method = method.aes_gcm.m }"""
    before = project.applied(POOL).ids()
    ok(project.shim(*APPLY, *FAILING), 1)
    assert_the_pool_is_updated(project, before)
    assert b"pool" not in project.read() and not project.backups()


def test_a_release_that_keeps_the_object_is_left_alone(on):
    assert notes(ok(on("1.15.5").applied(POOL).shim(*APPLY, *FAILING), 1)) == []


def test_an_apply_that_updates_nothing_reads_no_more_than_a_bare_one(on, http):
    project, reads = on("1.13.5").write({"backend.tf": http.block()}).applied(POOL), []
    for run in (project.bare, project.shim):
        http.requests = []
        ok(run(*APPLY))
        reads.append(http.requests.count("GET"))
    assert reads[0] == reads[1]


@pytest.mark.parametrize(("version", "mended"), [("1.13.5", True), (TOFU, True), ("1.15.5", False)])
def test_replace_flags_beside_replace_triggered_by(on, version, mended):
    module = """variable "v" {}
resource "terraform_data" "t" { input = var.v }
resource "terraform_data" "r" {
  count = 60
  lifecycle { replace_triggered_by = [terraform_data.t] }
}"""
    root = 'resource "terraform_data" "o" { count = 3 }\nmodule "m" {\n source = "./m"\n v = %d\n}'
    project = on(version).applied({"main.tf": root % 1, "m/main.tf": module}).write(root % 2)
    plan = ("plan", "-no-color", *(f"-replace=terraform_data.o[{n}]" for n in range(3)))
    done = ok(project.shim(*plan))
    assert "63 to add" in done.stdout and ("[replace-race]" in done.stderr) is mended
    assert "[replace-race]" not in ok(project.shim(*plan[:-1])).stderr


@pytest.mark.parametrize("version", ["1.5.7", "1.15.5", TOFU])
def test_flags_that_a_saved_plan_was_not_made_with(on, version):
    project, target = on(version).write(TWO).init(), "-target=terraform_data.a"
    ok(project.bare("plan", "-out=p"))
    for flag in (target, "-destroy", "-refresh-only"):
        refusal = ok(project.shim("apply", flag, "p"), 77)
    assert "[saved-plan-flags]" in refusal.stderr
    ok(project.bare("plan", target, "-out=own"))
    assert ok(project.shim("apply", target, "own")).stderr == ""
    ok(project.bare("plan", "-replace=terraform_data.a", "-out=p"))
    ok(project.bare("plan", "-out=plain"))
    assert (
        "this -replace"
        in ok(project.shim("apply", "-replace=terraform_data.a", "plain"), 77).stderr
    )
    assert (
        "saved-plan-flags" not in ok(project.shim("apply", "-replace=terraform_data.a", "p")).stderr
    )
    ok(project.bare("plan", "-destroy", "-out=p"))
    assert "2 destroyed" in ok(project.bare("apply", target, "p")).stdout  # the fault


@pytest.mark.parametrize("version", ["1.13.5", TOFU, "1.15.5"])
def test_a_plan_from_another_workspace(on, version):
    project = on(version).write(
        'variable "size" {}\nresource "terraform_data" "a" { input = var.size }'
    )
    ok(project.bare("workspace", "new", "trial"))
    ok(project.bare("plan", "-var=size=trial", "-out=p"))
    ok(project.bare("workspace", "new", "live"))
    if version == "1.15.5":
        assert notes(ok(project.shim("apply", "p"), 1)) == []
        return
    assert "workspace select trial" in ok(project.shim("apply", "p"), 77).stderr
    assert ok(project.shim("apply", "p", TF_WORKSPACE="trial")).stderr == ""
    ok(project.bare("apply", "p"))
    assert "trial" in json.dumps(project.pull())  # the fault


@pytest.mark.parametrize(
    ("damage", "name"),
    [
        (lambda data: b"", "has 0 bytes"),
        (lambda data: data[:200], "cut off"),
        (lambda data: data[:200] + b"\0" * 9 + data[209:], "holds NUL bytes"),
        (lambda data: data.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_a_damaged_local_state(on, damage, name):
    project = on("1.15.5").applied(ONE).applied(ONE + 'output "o" { value = 1 }').write(ONE)
    before, backup = project.ids(), project.read("terraform.tfstate.backup")
    project.write({"terraform.tfstate": damage(project.read())})
    empty = name == "has 0 bytes"
    assert (
        "1 to add" in project.bare("plan").stdout
        if empty
        else "lock" in project.bare("plan").stderr
    )
    assert name in project.shim("plan").stderr and name in ok(project.tfshim("doctor"), 1).stdout
    (said,) = notes(ok(project.shim(*APPLY), 77 if empty else 1))
    assert name in said and project.read("terraform.tfstate.backup") == backup
    if name == "UTF-16":
        assert "`cp " not in said
        project.write({"terraform.tfstate": project.read().decode("utf-16")}).applied(ONE)
    else:
        follow(project, said, "(?:mv|cp)")
        assert (project.dir / "terraform.tfstate.damaged").exists() is not empty
    project.assert_clean()
    assert project.ids() == before


def test_the_empty_file_that_a_migration_leaves_is_left_alone(on, http):
    project = on("1.15.5").applied(ONE).write({"backend.tf": http.block()}).init("-force-copy")
    assert project.read() == b"" and ok(project.shim(*APPLY)).stderr == ""


@pytest.mark.parametrize("version", ["1.3.9", OLD_TOFU, "1.9.8"])
def test_an_import_to_a_key_that_is_not_there(on, version):
    config = 'resource "random_integer" "r" {\n for_each = toset(["oak"])\n min = 1\n max = 9\n}'
    project, wrong = (
        on(version).write(config).init(),
        ("import", 'random_integer.r["oka"]', "5,1,9"),
    )
    ok(project.bare(*wrong), int(version == "1.9.8"))
    assert len(notes(ok(project.shim(*wrong), 1))) == (version != "1.9.8")
    assert notes(ok(project.shim("import", 'random_integer.r["oak"]', "5,1,9"))) == []
    project.assert_clean()


@pytest.mark.parametrize("version", ["1.9.8", "1.15.5", TOFU])
def test_an_output_of_a_state_that_has_none(on, version):
    project = on(version).applied(ONE)
    assert "No outputs found" in ok(project.bare("output", "x")).stdout
    for args in (("-raw", "x"), ("x",)):
        done = ok(project.shim("output", *args))
        assert done.stdout == "" and "there is no output 'x'" in done.stderr
    project.applied('output "x" { value = "" }\noutput "y" { value = "No outputs found" }')
    for name, value in (("x", ""), ("y", "No outputs found")):
        done = ok(project.shim("output", "-raw", name))
        assert (done.stdout, done.stderr) == (value, "")


def test_a_mistyped_target(on):
    keyed = 'resource "terraform_data" "%s" { for_each = toset(%s) }\n'
    config = keyed % ("fixed", '["oak"]') + keyed % ("computed", '[lower("A")]')
    project = on("1.15.5").applied(TWO + config).write(ONE + config)
    for wrong, meant in (("aa", "a"), ('fixed["oka"]', 'fixed["oak"]')):
        (said,) = notes(ok(project.shim("plan", f"-target=terraform_data.{wrong}")))
        assert said.endswith(f"the state. Did you mean terraform_data.{meant}?")
    for sound in ("a", "b", 'computed["later"]'):
        assert (
            "idle-target" not in ok(project.shim("plan", f"-target=terraform_data.{sound}")).stderr
        )
    assert "idle-target" not in ok(project.shim(*APPLY, "-target=terraform_data.b")).stderr


def test_a_mistyped_workspace(on):
    project = on("1.15.5").write(ONE)
    assert ok(project.shim("plan")).stderr == ""
    ok(project.bare("workspace", "new", "prod"))
    ok(project.bare(*APPLY))
    assert "before, in the workspace prod" in ok(project.shim("plan", TF_WORKSPACE="prdo")).stderr
    ok(project.shim("workspace", "new", "next"))
    assert ok(project.shim(*APPLY)).stderr == ""


def test_a_mistyped_backend_key(on, http):
    project = on("1.15.5").write({"backend.tf": 'terraform {\n backend "http" {}\n}'})
    project.applied(ONE, right := f"-backend-config=address={http.url}")
    with HttpBackend() as other:
        ok(project.shim("init", "-reconfigure", f"-backend-config=address={other.url}"))
        assert "[new-state]" in ok(project.shim("plan")).stderr
    ok(project.shim("init", "-reconfigure", right))
    assert ok(project.shim("plan")).stderr == ""


@pytest.mark.parametrize(("version", "advises_the_id_alone"), [("1.13.5", False), (TOFU, True)])
def test_a_held_lock_on_http(on, http, version, advises_the_id_alone):
    project = on(version).write({"backend.tf": http.block()}).applied(ONE)
    http.lock = held = json.dumps({"ID": "abc-1", "Operation": "apply"}).encode()
    http.checks_the_id = True
    (said,) = notes(ok(project.shim("plan"), 1))
    assert "force-unlock abc-1`" in said and ("sends no id" not in said) is advises_the_id_alone
    assert http.lock == held
    unlocked = project.shim("force-unlock", "-force", "abc-1")
    assert (http.lock is None) is advises_the_id_alone is ("sends no id" not in unlocked.stderr)

    http.lock = b"{}"
    assert "force-unlock" not in notes(ok(project.shim("plan"), 1))[0]
    http.hook = lambda method: 403 if method == "LOCK" else None
    (said,) = notes(ok(project.shim("plan"), 1))
    assert "access to the lock was denied" in said
    http.hook = lambda method: 418 if method == "LOCK" else None
    assert notes(ok(project.shim("plan"), 1)) == []


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5", TOFU])
def test_a_namespace_that_only_the_state_names(on, version):
    project = on(version).applied('resource "null_resource" "a" {}')
    project.write({"terraform.tfstate": project.read().replace(b"hashicorp/", b"former/")})
    assert "replace-provider" in notes(ok(project.shim("plan"), 1))[0]
    (said,) = notes(ok(project.shim("init"), 1))
    follow(project, said, project.name, "-auto-approve")
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5"])
def test_a_resource_that_moved_with_its_provider_block(on, version):
    inner = 'provider "null" { alias = "x" }\nresource "null_resource" "a" { provider = null.x }'
    project = on(version).applied({"main.tf": 'module "m" { source = "./m" }', "m/m.tf": inner})
    assert "to have the objects destroyed" in notes(ok(project.write("").shim("plan"), 1))[0]
    before, (said,) = project.ids(), notes(ok(project.write(inner).shim("plan"), 1))
    follow(project, said, "terraform")
    project.assert_clean()
    assert list(project.ids().values()) == list(before.values())


@pytest.mark.parametrize("version", ["0.13.7", "1.15.5"])
def test_providers_that_lost_their_execute_bit(on, version):
    project = on(version).applied('resource "null_resource" "a" {}')
    assert ok(project.shim("validate")).stderr == ""
    artifact = shutil.make_archive(
        str(project.tmp / "artifact"), "zip", shutil.copytree(project.dir, project.tmp / "copy")
    )
    shutil.rmtree(project.dir / ".terraform")
    with zipfile.ZipFile(artifact) as archive:
        archive.extractall(project.dir)
    assert "permission denied" in " ".join(
        ok(project.init().bare("validate", "-no-color"), 1).stderr.split()
    )
    assert "executable again" in ok(project.shim("validate")).stderr
    assert ok(project.shim("plan", "-detailed-exitcode")).stderr == ""


def test_a_lock_file_that_is_not_the_plans(on):
    project = on("1.15.5").write('resource "null_resource" "a" {}').init()
    ok(project.bare("plan", "-out=p"))
    lock = project.read(".terraform.lock.hcl").decode()
    project.write({".terraform.lock.hcl": lock.replace('"h1:', '"h1:AAAA", "h1:')})
    (said,) = notes(ok(project.shim("apply", "p"), 1))
    _, _, plan, member, _, folder = shlex.split(re.search("`(unzip .*?)`", said)[1])
    with zipfile.ZipFile(plan) as archive:  # not every machine has unzip
        archive.extract(member, folder)
    follow(project, said, "terraform")
    assert "1 added" in ok(project.shim("apply", "p")).stdout


def test_quotes_that_a_ci_task_half_undid(on):
    config = """variable "l" { type = list(string) }
resource "random_integer" "r" {
  for_each = toset(var.l)
  min = 1
  max = 9
}"""
    project, variable = on("1.15.5").write(config).init(), r'-var=l=[\key","b"]'
    ok(project.bare("import", variable, r'random_integer.r[\key"]', "5,1,9"), 1)
    ok(project.shim("import", variable, r'random_integer.r[\key"] 5,1,9'))
    assert "1 to add" in ok(project.shim("plan", variable, r'-target=random_integer.r[\b"]')).stdout
    ok(project.shim("state", "mv", r'random_integer.r[\key"] random_integer.r["b"]'))
    assert list(project.ids()) == ['random_integer.r["b"]']


def test_a_job_that_hands_on_the_plan_without_the_lock_file(on):
    project = on("1.15.5").write('resource "null_resource" "a" {}').init()
    ok(project.bare("plan", "-out=p"))
    (project.dir / ".terraform.lock.hcl").unlink()
    ok(project.bare("apply", "p"), 1)
    assert "took the one in the plan" in ok(project.shim("apply", "p")).stderr
    project.assert_clean()
