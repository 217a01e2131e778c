"""Going back, on real Terraform. Each test runs on a local file and on the http backend."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from integration import saboteur
from integration.binaries import TOFU
from integration.http_backend import HttpBackend
from integration.servers import connect
from integration.terminal import at_terminal, finish, until
from integration.test_faults import history, sabotaged
from tests import builders
from tests.sandbox import notes, ok

APPLY = ("apply", "-auto-approve")
MOVE_OUT = ("state", "mv", "-state-out=other.tfstate", "random_uuid.a", "random_uuid.a")
FILE = 'resource "local_file" "f" {\n  filename = "f"\n  content = "x"\n}\n'


def uuids(*names):
    return "".join(f'resource "random_uuid" "{name}" {{}}\n' for name in names)


@pytest.fixture(params=["local", "http"])
def kept(request, on, http):
    """`kept(version, config)` is an applied project, with its state in either place."""
    files = {"backend.tf": http.block()} if request.param == "http" else {}
    return lambda version, config: on(version).write(files).applied(config)


def other(project):
    exists = (project.dir / "other.tfstate").exists() and project.read("other.tfstate")
    return builders.ids(project.state("other.tfstate")) if exists else {}


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_a_move_between_two_states_is_undone_as_a_whole(kept, version):
    project = kept(version, uuids("a", "b"))
    before = project.ids()
    ok(project.shim(*MOVE_OUT))
    moved = project.ids(), other(project)
    assert len(history(project)) == 1
    assert "In other.tfstate:\n  removed" in ok(project.tfshim("undo")).stdout
    assert (project.ids(), other(project)) == (before, {})
    project.assert_clean()
    ok(project.tfshim("undo"))
    assert (project.ids(), other(project)) == moved

    ok(project.bare("state", "mv", "-state=other.tfstate", "random_uuid.a", "random_uuid.c"))
    assert "tfshim restore" in ok(project.tfshim("undo"), 1).stderr
    assert "in other.tfstate now" in ok(project.tfshim("restore", "random_uuid.a"), 1).stderr
    assert project.ids() == moved[0]


def test_a_move_to_a_neighbour_is_found_from_there(on):
    project = on("1.15.5").applied(uuids("a", "b")).write({"../b/main.tf": ""})
    ok(project.shim("state", "mv", "-state-out=../b/terraform.tfstate", *["random_uuid.a"] * 2))
    ok(project.tfshim("undo", cwd=project.root / "b"))
    project.assert_clean()


@pytest.mark.parametrize(("address", "status"), [("random_uuid.typo", 1), ("random_uuid.a", 0)])
def test_a_colleagues_apply_during_the_wait_is_not_the_commands(kept, address, status):
    slow = 'resource "random_uuid" "new" {\n  provisioner "local-exec" {\n'
    slow += '    command = "touch started; until [ -e go ]; do sleep 0.05; done"\n  }\n}\n'
    project = kept("1.15.5", uuids("a")).write({"new.tf": slow})
    quiet = {"cwd": project.dir, "env": project.env, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([project.bare_path, *APPLY], **quiet):
        until((project.dir / "started").exists)
        line = [project.shim_path, "state", "rm", "-lock-timeout=60s", address]
        with subprocess.Popen(line, **quiet) as waiting:
            until(project.backups)
            project.write({"go": ""})
    assert waiting.returncode == status
    said = ok(project.tfshim("undo"), 1).stderr
    assert ("nothing to undo" if status else "another writer") in said
    if not status:
        ok(project.tfshim("restore", address))
    project.assert_clean()


@pytest.mark.parametrize("remote", [False, True])
def test_one_directory_with_two_states(on, http, remote):
    with HttpBackend() as second:
        kind, key = ("http", "address") if remote else ("local", "path")
        where = {"live": http.url, "trial": second.url} if remote else {}
        project = on("1.15.5").write({"backend.tf": f'terraform {{\n backend "{kind}" {{}}\n}}\n'})

        def switch(name):
            return project.init("-reconfigure", f"-backend-config={key}={where.get(name, name)}")

        for name in ("trial", "live"):
            project.write(uuids(name))
            ok(switch(name).bare(*APPLY))
        live = project.write({"pulled": project.pull()}).ids()
        trial = switch("trial").ids()
        ok(project.shim("state", "push", "-force", "pulled"))
        (record,) = history(project)
        switch("live")
        for args in (["undo"], ["undo", record["id"]], ["restore", "random_uuid.trial"]):
            ok(project.tfshim(*args), 1)
        assert project.ids() == live
        ok(switch("trial").tfshim("undo"))
        assert project.ids() == trial


def test_a_second_clone_or_a_moved_checkout_finds_it(kept):
    project = kept("1.15.5", uuids("a", "b"))
    ok(project.shim("state", "rm", "random_uuid.a"))
    local, first = not (project.dir / "backend.tf").exists(), project.dir
    project.dir = shutil.copytree(first, project.root / "copy", symlinks=True)
    if local:  # a copy of a local state is another state, as long as the first is there
        ok(project.tfshim("undo"), 1)
        shutil.rmtree(first)
    assert len(history(project)) == 1
    ok(project.tfshim("undo"))
    project.assert_clean()


def test_a_directory_whose_name_is_not_utf_8(kept):
    project = kept("1.15.5", uuids("a", "b"))
    project.dir = project.dir.rename(project.root / os.fsdecode(b"caf\xe9"))
    ok(project.shim(*MOVE_OUT))
    assert history(project)[0]["directory"] == str(project.dir)
    assert "other.tfstate" in ok(project.tfshim("history", "--all", cwd=project.root)).stdout
    ok(project.tfshim("undo"))
    ok(project.shim("state", "rm", "random_uuid.b"))
    ok(project.tfshim("restore", "random_uuid.b"))
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_restore_after_later_applies(kept, version):
    counted = 'resource "random_uuid" "n" {\n  count = 2\n}\n'
    module = 'module "m" {\n  source = "./m"\n}\n'
    project = kept(version, {"main.tf": uuids("a") + counted + module, "m/main.tf": uuids("a")})
    ok(project.shim("state", "rm", "random_uuid.n[1]", "module.m"))
    ok(project.write({"new.tf": uuids("new")}).shim(*APPLY, "-target=random_uuid.new"))
    assert "tfshim restore" in ok(project.tfshim("undo"), 1).stderr
    for absent, said in (("random_uuid.typo", "no backup"), ("random_uuid.a", "already")):
        assert said in ok(project.tfshim("restore", "module.m", absent), 1).stderr
    done = ok(project.tfshim("restore", "module.m", "random_uuid.n"))
    assert done.stdout.count("restored") == 2 and "destroy" not in done.stdout
    project.assert_clean()
    ok(project.tfshim("undo"))
    ok(project.bare("plan", "-detailed-exitcode"), 2)


def test_restore_overwrites_nothing_and_tells_what_is_really_gone(kept):
    project = kept("1.15.5", uuids("again", "moved", "unseen", "destroyed") + FILE)
    first = project.ids()
    ok(project.shim("state", "rm", "random_uuid.again", "local_file.f"))
    (project.dir / "f").unlink()
    ok(project.bare("state", "mv", "random_uuid.moved", "random_uuid.there"))
    ok(project.bare("destroy", "-auto-approve", "-target=random_uuid.unseen"))
    ok(project.bare(*APPLY, "-target=random_uuid.again"))
    before = project.ids()
    for address, said in (
        ("random_uuid.again", "another object is at that address"),
        ("random_uuid.moved", "at random_uuid.there now"),
        ("local_file.f", "really destroyed"),
    ):
        assert said in ok(project.tfshim("restore", address), 1).stderr
    assert project.ids() == before
    assert "may have been destroyed" in ok(project.tfshim("restore", "random_uuid.unseen")).stdout

    oldest = history(project)[-1]["id"]
    ok(project.shim("destroy", "-auto-approve", "-target=random_uuid.destroyed"))
    done = ok(project.tfshim("restore", "random_uuid.destroyed", "--from", oldest))
    assert "really destroyed" in done.stdout and oldest in done.stdout
    assert project.ids()["random_uuid.destroyed"] == first["random_uuid.destroyed"]


@pytest.mark.parametrize("version", ["0.11.14", "0.13.7", "1.15.5"])
def test_every_way_of_destroying_keeps_a_copy(kept, version):
    project = kept(version, uuids("a", "b"))
    start = project.pull()

    def person():
        child = at_terminal(project, project.shim_path, "apply")
        child.expect("Enter a value")
        child.sendline("yes")
        return finish(child)[1].decode()

    def saved():
        ok(project.bare("plan", "-out=p"))
        return ok(project.shim("apply", "p", TFSHIM_ALLOW="*")).stderr

    ways = [person, saved, lambda: ok(project.shim("destroy", "-auto-approve")).stderr]
    ways.append(lambda: ok(project.shim(*APPLY, TFSHIM_ALLOW="*")).stderr)
    ways.append(lambda: ok(project.shim(*APPLY, TFSHIM_GUARD="off")).stderr)
    if version == "1.15.5":
        ways.append(lambda: ok(project.shim(*APPLY, "-json", TFSHIM_ALLOW="*")).stderr)
    project.write({"main.tf": uuids("b"), "start": start})
    for count, way in enumerate(ways, 1):
        ok(project.bare("state", "push", "-force", "start"))
        assert way().count("kept a copy") == 1
        records = history(project)
        assert len(records) == count and "random_uuid.a" in records[0]["destroyed"]
        assert b'"a"' in (copy := project.read(records[0]["backup"])) or b"uuid.a" in copy
        assert "real objects" in ok(project.tfshim("undo"), 1).stderr


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5", TOFU])
def test_an_apply_that_takes_nothing_that_matters_costs_no_call(on, http, version):
    routine = 'resource "null_resource" "n" {}\n'
    project = on(version).applied({"main.tf": uuids("a"), "n.tf": routine, "b.tf": http.block()})
    start = http.data
    ok(project.write({"n.tf": 'provider "null" {}\n' + uuids("b")}).bare("plan", "-out=p"))
    for args in (APPLY, ("apply", "p")):
        seen = []
        for run in (project.bare, project.shim):
            http.data, http.requests = start, []
            assert ok(run(*args)).stderr == ""
            seen.append(http.requests)
        assert seen[0] == seen[1] and project.backups() == []
    ok(project.write({"n.tf": ""}).shim(*APPLY), 77)
    assert project.backups() == []


@pytest.mark.parametrize("saved", [False, True])
def test_an_apply_that_only_forgets_can_be_undone(kept, saved):
    project = kept("1.15.5", uuids("a", "b"))
    forget = "removed {\n  from = random_uuid.a\n  lifecycle {\n    destroy = false\n  }\n}\n"
    ok(project.write(forget + uuids("b")).bare("plan", "-out=p"))
    assert "kept a copy" in ok(project.shim(*(("apply", "p") if saved else APPLY))).stderr
    ok(project.write(uuids("a", "b")).tfshim("undo"))
    project.assert_clean()


def deleted_and_undone(project):
    ok(project.write(uuids("a")).init().bare(*APPLY))
    ok(project.bare("workspace", "select", "default"))
    ok(project.shim("workspace", "delete", "-force", "typo"), 1)
    assert "kept a copy" in ok(project.shim("workspace", "delete", "-force", "prod")).stderr
    listed = ok(project.bare("workspace", "list")).stdout
    assert "prod" not in listed and "typo" not in listed
    ok(project.tfshim("undo"))
    ok(project.bare("workspace", "select", "prod"))
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.11.14", "1.15.5"])
def test_a_deleted_workspace(on, version):
    project = on(version)
    ok(project.bare("workspace", "new", "prod"))
    deleted_and_undone(project)


def test_a_deleted_workspace_on_real_backends(on, backend):
    deleted_and_undone(connect(on("1.15.5"), backend))


def test_a_backend_that_needs_variables(on, http):
    block = 'variable "url" {}\nterraform {\n  backend "http" {\n    address = var.url\n  }\n}\n'
    project, url = on(TOFU).write(block + uuids("a")), f"-var=url={http.url}"
    ok(project.init(url).bare(*APPLY, url))
    for way_back in (["undo"], ["restore", "random_uuid.a"]):
        ok(project.shim("state", "rm", url, "random_uuid.a"))
        ok(project.tfshim(*way_back, "--", url))
        project.assert_clean(url)


def test_with_no_days_no_copy_outlives_the_command(kept):
    project = kept("1.15.5", uuids("a", "b", "c")).write({".tfshim.toml": "history_days = 0"})
    ok(project.shim("state", "rm", "random_uuid.a"))
    project.write({"main.tf": uuids("b", "d"), "../moves": "random_uuid.c random_uuid.d"})
    assert "undo" not in ok(project.tfshim("moves", "--from", "../moves", "--apply")).stdout
    assert notes(ok(project.shim("destroy", "-auto-approve"))) == []
    left = [*project.tmp.glob("tfshim-*"), *(project.home / "tfshim" / "history").iterdir()]
    assert left == []


def test_the_backup_leaves_the_plan_of_another_workspace_alone(on):
    project = on("1.3.9").applied(uuids("a"))
    ok(project.shim("plan", "-destroy", "-out=p"))
    ok(project.bare("workspace", "new", "trial"))
    ok(project.bare(*APPLY))
    before = project.read()
    left = project.shim("apply", "p", TFSHIM_ALLOW="*", TFSHIM_DISABLE="plan-workspace")
    assert ok(left, 1).stderr == project.bare("apply", "p").stderr
    assert project.read() == before


def test_a_backends_record_is_no_place_for_state(on, http):
    neighbour = on("1.15.5").write(http.block()).init()
    record = neighbour.dir / ".terraform" / "terraform.tfstate"
    project, before = on("1.15.5").applied(uuids("a")), record.read_bytes()
    move = ("state", "mv", f"-state-out={record}", "random_uuid.a", "random_uuid.a")
    for args in (move, (*APPLY, f"-state={record}")):
        assert "record of a backend" in ok(project.shim(*args), 77).stderr
    assert record.read_bytes() == before
    ok(project.shim(*APPLY, "-state=.terraform/terraform.tfstate.mine"))
    ok(project.bare(*move))
    assert b"backend" not in record.read_bytes()  # the fault


@pytest.mark.parametrize("command", ["undo", "move"])
def test_a_kill_anywhere_leaves_each_object_in_a_state_and_says_how_to_go_on(kept, http, command):
    project = kept("1.15.5", uuids("a", "b"))
    whole, told = project.ids(), 0
    if command == "undo":
        ok(project.shim(*MOVE_OUT))
    project.write({"other.tfstate": project.read("other.tfstate") if command == "undo" else ""})
    data = http.data
    saved = {
        path: path.read_bytes()
        for path in project.root.rglob("*")
        if path.suffix in (".tfstate", ".json")
    }
    for _ in sabotaged(
        project, signal.SIGKILL, *(["undo"] if command == "undo" else ["run", *MOVE_OUT])
    ):
        here, there = project.ids(), other(project)
        assert here | there == whole
        said = ok(project.shim("state", "list")).stderr
        assert ("cut short" in said) == bool(here.keys() & there.keys())
        if said:
            told += 1
            ok(project.tfshim("undo", said.split("`tfshim undo ")[1].split("`")[0]))
            assert (project.ids(), other(project)) == (whole, {})
            assert ok(project.shim("state", "list")).stderr == ""
        shutil.rmtree(project.home / "tfshim" / "history", ignore_errors=True)
        http.data = data
        project.write(saved)
    assert told or command == "move"


def test_terraform_cut_between_its_two_writes(on, http):
    project = on("1.15.5").applied(uuids("a", "b") + http.block())
    whole = project.ids()
    line = [sys.executable, saboteur.__file__, "0", "0", "run", *MOVE_OUT]

    def kill_at_the_second_write(method):
        if method == "POST":
            shim.kill()
            return 400
        return None

    http.hook = kill_at_the_second_write
    shim = subprocess.Popen(line, cwd=project.dir, env=project.env, stdout=subprocess.DEVNULL)
    shim.wait()
    until(lambda: not list(project.dir.glob(".*.lock.info")) or "POST" in http.requests)
    http.hook, http.lock = lambda _: None, None
    assert "random_uuid.a is in" in ok(project.shim("plan")).stderr
    ok(project.tfshim("undo"))
    assert (project.ids(), other(project)) == (whole, {})


@pytest.mark.parametrize("rival_takes_it", [False, True])
def test_a_rival_between_the_two_writes_of_an_undo(on, http, rival_takes_it):
    project = on("1.15.5").applied(uuids("a", "b") + http.block())
    whole = project.ids()
    ok(project.shim(*MOVE_OUT))
    moved = project.ids()

    def rival(method):
        if method == "POST":
            state = project.state("other.tfstate")
            change = (
                {"resources": []}
                if rival_takes_it
                else {"outputs": {"o": {"value": 1, "type": "number"}}}
            )
            project.write({"other.tfstate": state | change | {"serial": 9}})

    http.hook = rival
    said = ok(project.tfshim("undo"), 1).stderr
    assert project.ids() == (whole if rival_takes_it else moved)
    assert project.ids() | other(project) == whole
    assert ("No object is lost" if rival_takes_it else "Nothing was changed") in said


def test_seventy_edits_are_undone_one_by_one(on):
    project = on("0.12.31").applied('resource "random_uuid" "n" {\n  count = 70\n}\n')
    for index in range(70):
        ok(project.shim("state", "rm", "-backup=/dev/null", f"random_uuid.n[{index}]"))
    for record in json.loads(ok(project.tfshim("history", "--json")).stdout):
        ok(project.tfshim("undo", record["id"]))
    project.assert_clean()
