"""`tfshim upgrade` on whole stacks: the way up, the way back, rivals and kills."""

import glob
import json
import shutil
import signal
import stat
import sys
import urllib.request
from pathlib import Path

import pytest

from integration import binaries, servers
from integration.binaries import TOFU
from integration.http_backend import HttpBackend
from integration.mirror import Mirror, zipped
from integration.old_stack import NEW, OLDEST, VARIABLES, WORKSPACES, OldStack, typed
from integration.project import approval
from integration.terminal import until
from tests.sandbox import executable, ok
from tfshim.state import localfile

ALL = ("--write", "--apply")
STATES = (
    "terraform.tfstate",
    *(f"terraform.tfstate.d/{n}/terraform.tfstate" for n in WORKSPACES[1:]),
)
SMALL = {
    "main.tf": 'variable "size" {\n  type = "string"\n}\n\nresource "null_resource" "a" {}\n',
    "more.tf": 'output "o" {\n  value = list(var.size)\n}\n',
    "env/default.tfvars": "size = 1\n",
    "env/prod.tfvars": "size = 2\n",
}
TWO = ("default", "prod")


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    return OldStack(tmp_path_factory.mktemp("oldest"), "0.11.14").deployed(OLDEST)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return OldStack(tmp_path_factory.mktemp("small"), "0.12.31").deployed(SMALL, workspaces=TWO)


def test_from_0_11_and_back(oldest, tmp_path):
    stack = oldest.copy(tmp_path)
    before, ids = stack.files(), stack.all_ids()
    shown = ok(stack.upgrade(NEW, *VARIABLES))
    assert stack.files() == before and stack.backups() == []
    assert "+  keepers = {" in shown.stdout and shown.stdout.count("proved: no changes") == 3
    assert "Planning the workspace prod" in shown.stderr
    assert "marker" not in shown.stdout + shown.stderr

    ok(stack.upgrade(NEW, *ALL, *VARIABLES))
    assert not (stack.home / "provisioned").exists() and list(stack.tmp.iterdir()) == []
    assert b"byte_length = 4 # short enough to read out" in stack.read("main.tf")
    assert f"v{NEW}" in ok(stack.shim("version")).stdout
    kept = sorted(backup.read_bytes() for backup in stack.backups())
    assert kept == sorted(before[f"project/{name}"] for name in STATES)
    originals = stack.dir / ".terraform" / "tfshim-originals"
    assert stat.S_IMODE(originals.stat().st_mode) == 0o700
    stack.use(NEW).assert_all_clean()
    assert stack.all_ids() == ids

    ok(stack.tfshim("undo"))
    assert [stack.read(name) for name in STATES] == [before[f"project/{n}"] for n in STATES]
    for path in (*stack.dir.glob("*.tf"), *stack.root.glob("modules/app/*.tf")):
        path.unlink()
    stack.write(OLDEST).use("0.11.14").init().assert_all_clean(["prod"])


def test_with_only_the_new_release_on_path_it_fetches_the_one_between(oldest, tmp_path):
    stack = oldest.copy(tmp_path).use(NEW)
    (stack.home / "tfshim/versions/terraform/0.12.31/terraform").unlink()
    assert "tfshim get 0.12.31" in ok(stack.upgrade(NEW, *VARIABLES), 127).stderr
    mirror = Mirror(tmp_path)
    script = f'#!/bin/sh\nexec {binaries.terraform("0.12.31")} "$@"\n'
    mirror.publish("0.12.31", zipped({"terraform": script}))
    try:
        verdict = json.loads(ok(stack.upgrade("1.15", "--json", *VARIABLES, **mirror.env)).stdout)
    finally:
        mirror.shutdown()
    assert (verdict["from"]["version"], verdict["to"]["version"]) == ("0.11.14", NEW)
    assert verdict["proved"] and not (verdict["written"] or verdict["applied"])


def test_from_0_11_on_consul_with_settings_given_at_init(tmp_path):
    with servers.consul() as settings_for:
        stack = OldStack(tmp_path, "0.11.14").installed()
        settings = settings_for(stack)[2]
        block = f'terraform {{\n backend "consul" {{\n access_token = "{servers.SECRET}"\n}}\n}}\n'
        del settings["access_token"]
        given = (f"-backend-config={name}={value}" for name, value in settings.items())
        ids = stack.deployed(OLDEST | {"backend.tf": block}, *given).all_ids()

        def stored(query):
            with urllib.request.urlopen(f"http://{settings['address']}/v1/kv/{query}") as answer:
                return answer.headers["X-Consul-Index"], answer.read()

        # A write raises the index, and so does a lock that is taken and given back.
        untouched, original = stored("?recurse"), stored(f"{settings['path']}-env:prod?raw")[1]
        shown = ok(stack.upgrade(NEW, "--write", *VARIABLES))
        assert stored("?recurse") == untouched
        assert "cannot take this back" in shown.stdout
        assert servers.SECRET not in shown.stdout + shown.stderr
        meddling(stack, 'stage*" push "*', '[ -e "$HOME/up" ] || { touch "$HOME/up"; exit 1; }')
        assert "To finish, run this again" in ok(stack.upgrade(NEW, *ALL, *VARIABLES), 1).stderr
        assert "Upgraded 2 states" in ok(stack.upgrade(NEW, "--apply", *VARIABLES)).stdout
        kept = [json.loads(backup.read_bytes()) for backup in stack.backups()]
        assert len(kept) == 3 and json.loads(original) in kept
        stack.use(NEW).init().assert_all_clean()
        assert stack.all_ids() == ids
        assert "no release can push it back" in ok(stack.tfshim("undo"), 1).stderr


@pytest.mark.parametrize(("old", "new"), [("0.12.31", NEW), ("0.13.7", NEW), ("0.13.7", TOFU)])
def test_from_later_releases(tmp_path, old, new):
    stack = OldStack(tmp_path, old).installed().deployed(typed(old), workspaces=TWO)
    ids, states = stack.all_ids(TWO), stack.read()
    target = ("--tofu", new.removeprefix("tofu-")) if new == TOFU else (new,)
    verdict = stack.verdict(*target, *ALL, *VARIABLES)
    assert verdict["applied"] and verdict["from"]["version"] == old
    stack.use(new).assert_all_clean(TWO)
    assert stack.all_ids(TWO) == ids
    ok(stack.tfshim("undo", verdict["id"]))
    assert stack.read() == states


def test_from_0_11_one_release_at_a_time(oldest, tmp_path):
    stack = oldest.copy(tmp_path)
    shutil.rmtree(stack.dir / "terraform.tfstate.d" / "stage")
    for release in ("0.12.31", "0.13.7"):
        ok(stack.upgrade(release, *ALL, *VARIABLES))
        stack.use(release).assert_all_clean(["prod"])
    assert stack.all_ids(["prod"]) == oldest.all_ids(["prod"])


def test_from_0_11_to_opentofu(oldest, tmp_path):
    stack = oldest.copy(tmp_path).write({".terraform-version": "0.11.14\n"})
    ok(stack.upgrade("--tofu", TOFU.removeprefix("tofu-"), *ALL, *VARIABLES))
    assert [path.name for path in stack.dir.glob(".*-version")] == [".opentofu-version"]
    stack.use(TOFU).assert_all_clean(["prod"])
    assert stack.all_ids(["prod"]) == oldest.all_ids(["prod"])


def test_between_current_releases_only_the_pin_and_the_stamp_change(tmp_path):
    config = 'resource "terraform_data" "a" {}\n'
    stack = OldStack(tmp_path, "1.5.7").installed().applied(config)
    before = stack.read()
    assert "is older" in ok(stack.upgrade("0.13.7"), 1).stderr
    verdict = stack.verdict(NEW, *ALL)
    assert [file["path"] for file in verdict["files"]] == [".terraform-version"]
    assert stack.state()["terraform_version"] == NEW
    ok(stack.tfshim("undo"))
    assert stack.read() == before


def test_a_remote_state_of_a_current_release_needs_no_undo(tmp_path, http):
    stack = OldStack(tmp_path, "1.5.7").installed()
    stack.applied(http.block() + 'resource "terraform_data" "a" {}\n')
    ok(stack.upgrade(NEW, *ALL))
    assert http.state["terraform_version"] == NEW
    said = ok(stack.tfshim("undo")).stdout
    assert said.startswith("Nothing was changed") and "the pin are still" in said
    stack.init("-reconfigure").assert_clean()


def test_a_second_backend_in_the_same_directory_follows(tmp_path, http):
    config = 'terraform {\n  backend "http" {}\n}\nresource "null_resource" "a" {}\n'
    stack = OldStack(tmp_path, "0.12.31").installed()
    stack.applied(config, f"-backend-config=address={http.url}")
    stack.write({"pending.tf": 'resource "null_resource" "b" {\n  count = length(list(1))\n}\n'})
    with HttpBackend() as prod:
        prod.state = stored = http.state | {"lineage": "prod"}
        ok(stack.upgrade(NEW, *ALL))
        ok(stack.use(NEW).bare("init", "-reconfigure", f"-backend-config=address={prod.url}"), 1)
        assert "1 change, which the old release" in ok(stack.upgrade(NEW, "--apply")).stdout
        assert (prod.state["terraform_version"], prod.state["lineage"]) == (NEW, "prod")
    assert stored in [json.loads(backup.read_bytes()) for backup in stack.backups()]


@pytest.mark.parametrize("version", ["0.11.14", "0.13.7", "1.5.7"])
def test_a_change_of_the_backend_that_init_has_not_seen_stops_it(tmp_path, version):
    block = 'terraform {{\n  backend "local" {{\n    path = "{}"\n  }}\n}}\n'.format
    files = {"main.tf": 'resource "null_resource" "a" {}\n', "backend.tf": block("a.tfstate")}
    stack = OldStack(tmp_path, version).installed()
    stack.applied(files, "-backend-config=path=given.tfstate")
    before = stack.write({"backend.tf": block("b.tfstate")}).files()
    assert "not clear which state" in ok(stack.upgrade(NEW, *ALL), 1).stderr
    assert stack.files() == before
    ok(stack.write(files).upgrade(NEW, *ALL))  # a setting that `init` overrode is no change
    assert stack.state("given.tfstate")["terraform_version"] == NEW


def test_a_module_that_another_stack_uses_is_changed_only_with_an_approval(oldest, tmp_path):
    stack = oldest.copy(tmp_path).write({"../other/main.tf": OLDEST["main.tf"]})
    before = stack.files()
    refusal = stack.upgrade(NEW, *ALL, *VARIABLES)
    assert "../other" in refusal.stderr and stack.files() == before
    ok(stack.upgrade(NEW, "--write", *VARIABLES, TFSHIM_APPROVE=approval(refusal)))
    module = stack.read("../modules/app/main.tf")
    ok(stack.upgrade(NEW, "--write", cwd=stack.root / "other"))
    assert stack.read("../modules/app/main.tf") == module


def test_states_alone_are_not_written_for_files_that_are_not_ported(small, tmp_path):
    stack = small.copy(tmp_path)
    before = stack.files()
    assert "add --write" in ok(stack.upgrade(NEW, "--apply", *VARIABLES), 1).stdout
    assert "-target has no place" in ok(stack.upgrade(NEW, *ALL, "--", "-target=a.b"), 1).stderr
    stack.write({"env/prod.tfvars": ""})
    verdict = stack.verdict(NEW, *ALL, *VARIABLES, status=1)
    assert [each["proved"] for each in verdict["workspaces"]] == [True, False]
    assert verdict["written"] and stack.read() == before["project/terraform.tfstate"]


def meddling(stack, pattern, script):
    """Run a shell script before the new release, where `WORKSPACE ARGUMENTS` fits the pattern."""
    path = stack.home / "tfshim" / "versions" / "terraform" / NEW / "terraform"
    path.unlink()
    case = f'case "$TF_WORKSPACE $*" in {pattern}) {script};; esac'
    executable(path, f'#!/bin/sh\n{case}\nexec {binaries.terraform(NEW)} "$@"\n')


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("sed -i 's/\"serial\": /&9/' terraform.tfstate", "workspace default changed"),
        ("cp -r terraform.tfstate.d/prod terraform.tfstate.d/new", "workspace new changed"),
        ("echo >> more.tf", "more.tf changed"),
    ],
)
def test_a_rivals_write_stops_everything(small, tmp_path, script, said):
    stack = small.copy(tmp_path)
    meddling(stack, 'prod*" plan "*', script)
    assert said in ok(stack.upgrade(NEW, *ALL, *VARIABLES), 1).stderr
    assert stack.read("main.tf") == small.read("main.tf") and stack.backups() == []
    assert stack.state(STATES[2]) == small.state(STATES[2])


def test_a_lock_on_one_local_state_leaves_all_as_they_were(small, tmp_path):
    stack = small.copy(tmp_path)
    with localfile.held(str(stack.dir / STATES[2])):
        assert "lock" in ok(stack.upgrade(NEW, *ALL, *VARIABLES), 1).stderr
    assert [stack.read(name) for name in STATES[::2]] == [small.read(n) for n in STATES[::2]]


def test_a_destroyed_workspace_needs_no_variables_and_loses_its_old_stamp(small, tmp_path):
    stack = small.copy(tmp_path)
    ok(stack.bare("destroy", "-auto-approve", "-var=size=2"))
    (stack.dir / "env" / "prod.tfvars").unlink()
    ok(stack.upgrade(NEW, *ALL, *VARIABLES))
    assert stack.state(STATES[2])["terraform_version"] == NEW


def test_a_fresh_clone_is_ported_but_not_proved(tmp_path, http):
    stack = OldStack(tmp_path, NEW).installed()
    stack.write(http.block() + 'variable "v" { type = "list" default = [] }\n')
    verdict = stack.verdict(NEW, *ALL, status=1)
    assert [item["problem"] for item in verdict["work"]] == [
        "the backend is not initialised, so no state was read"
    ]
    assert b"list(string)" in stack.read("main.tf") and http.requests == []


def test_a_rivals_write_to_a_remote_state_survives(tmp_path, http):
    stack = OldStack(tmp_path, "0.13.7").installed()
    stack.applied(http.block() + 'resource "null_resource" "a" {}\n')
    rivals = http.state | {"serial": http.state["serial"] + 1}

    def at_the_last_moment(method):
        if method == "LOCK":
            http.state = rivals

    http.hook = at_the_last_moment
    assert "changed during" in ok(stack.upgrade(NEW, *ALL), 1).stderr
    assert http.state == rivals and stack.backups() == []
    http.hook = lambda _: None
    ok(stack.upgrade(NEW, "--apply"))
    assert [json.loads(backup.read_bytes()) for backup in stack.backups()] == [rivals]
    assert http.state["terraform_version"] == NEW
    assert "no release can push it back" in ok(stack.tfshim("undo"), 1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_kill_at_each_step(small, tmp_path):
    saboteur = Path(__file__).with_name("saboteur.py")
    old = [small.read(name) for name in STATES[::2]]
    seen, step, stride = set(), 0, 5
    while True:
        step += stride
        stack = small.copy(tmp_path / f"{step}-{stride}")
        args = (saboteur, int(signal.SIGKILL), step, "upgrade", NEW, *ALL, *VARIABLES)
        if not stack.run(sys.executable, *args).returncode:
            break
        until(lambda stack=stack: not glob.glob("tfshim-*/*/*", root_dir=stack.tmp))
        ported = [stack.read(name) != small.read(name) for name in ("main.tf", "more.tf")]
        ported.append((stack.dir / ".terraform-version").exists())
        upgraded = [stack.state(name)["terraform_version"] == NEW for name in STATES[::2]]
        assert len(set(ported)) == 1 and (ported[0] or not any(upgraded))
        if ported[0] and stride > 1:  # so far nothing was written; from here on, every step counts
            step, stride = step - stride, 1
        elif (outcome := (ported[0], sum(upgraded), len(stack.backups()))) not in seen:
            seen.add(outcome)
            ok(stack.upgrade(NEW, *ALL, *VARIABLES))
            assert {backup.read_bytes() for backup in stack.backups()} == set(old)
            stack.use(NEW).assert_all_clean(TWO)
    assert {outcome[:2] for outcome in seen} == {(False, 0), (True, 0), (True, 1), (True, 2)}
