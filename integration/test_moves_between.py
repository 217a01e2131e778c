"""`tfshim moves --to`: a split or a merge of two states, as one operation."""

import json

import pytest

from integration.http_backend import HttpBackend
from integration.test_moves import chain, moves, resource
from tests import builders
from tests.sandbox import ok

STAYS, GOES = resource("stays", 0), chain('"first"')
# It pushes once, while the first plan of the rehearsal is read.
RIVAL = """#!/bin/sh
if [ "$1" = show ] && mkdir "{0}/done" 2>/dev/null; then
  (unset TF_DATA_DIR; cd "{0}/{1}" && "{2}" state push -force "{0}/rival.json" >/dev/null)
fi
exec "{2}" "$@"
"""


class Stacks:
    def __init__(self, project, backends):
        self.project, self.backends, self.other = project, backends, project.dir / "other"
        blocks = [backend.block() for backend in backends] or ["", ""]
        project.applied({"main.tf": STAYS + GOES, "b.tf": blocks[0], "other/b.tf": blocks[1]})
        self.start = project.ids()
        project.write({"main.tf": STAYS, "other/main.tf": chain('"first"', "new_")})
        ok(project.bare("init", cwd=self.other))

    def ids(self):
        pulled = self.project.bare("state", "pull", cwd=self.other).stdout
        return self.project.ids(), builders.ids(json.loads(pulled)) if pulled.strip() else {}

    def assert_clean(self):
        self.project.assert_clean()
        ok(self.project.bare("plan", "-detailed-exitcode", cwd=self.other))


@pytest.fixture(params=["0.12.31", "1.15.5"])
def version(request):
    return request.param


@pytest.fixture(params=["local", "http"])
def stacks(on, http, version, request):
    with HttpBackend() as second:
        yield Stacks(on(version), [http, second] if request.param == "http" else [])


def test_a_split_and_a_merge_and_their_undo(stacks):
    project = stacks.project
    assert len(moves(project, "--to", "other", "--apply")["moves"]) == 3
    stacks.assert_clean()
    split = stacks.ids()
    assert sorted((split[0] | split[1]).values()) == sorted(stacks.start.values())
    ok(project.tfshim("undo", cwd=stacks.other))
    assert stacks.ids() == (stacks.start, {})
    ok(project.tfshim("undo"))
    assert stacks.ids() == split

    project.write({"main.tf": STAYS + GOES, "other/main.tf": 'provider "null" {}\n'})
    project.write({"other/list": "null_resource.new_* null_resource.$1"})
    ok(project.tfshim("moves", "--to", "..", "--from", "list", "--apply", cwd=stacks.other))
    assert stacks.ids() == (stacks.start, {})
    stacks.assert_clean()
    ok(project.tfshim("undo"))
    assert stacks.ids() == split


@pytest.mark.parametrize("side", [".", "other"])
@pytest.mark.parametrize("harmful", [False, True])
def test_a_rival_that_writes_during_the_rehearsal(stacks, side, harmful):
    project = stacks.project
    name = {".": "x", "other": "new_x"}[side] if harmful else "rivals"
    state = project.pull()
    entry = state["resources"][0] | {"name": name}
    entry["instances"] = [{"schema_version": 0, "attributes": {"id": "rival", "triggers": None}}]
    held = [r for r in state["resources"] if r["name"] != name] if side == "." else []
    project.write({"rival.json": state | {"serial": 9, "resources": [*held, entry]}})
    project.write({"wrapper": RIVAL.format(project.dir, side, project.bare_path)})
    (project.dir / "wrapper").chmod(0o755)
    done = project.tfshim(
        "moves", "--to", "other", "--apply", TFSHIM_TERRAFORM=str(project.dir / "wrapper")
    )
    ok(done, int(harmful))
    here, there = stacks.ids()
    assert (here if side == "." else there)[f"null_resource.{name}"] == "rival"
    kept = [i for n, i in stacks.start.items() if (side, n) != (".", f"null_resource.{name}")]
    assert sorted([*here.values(), *there.values()]) == sorted([*kept, "rival"])
    assert ("null_resource.new_z" in there) is not harmful


def test_what_is_refused(on):
    stacks = Stacks(on("1.15.5"), [])
    project = stacks.project
    for args, words in (
        ("--to .", "same state"),
        ("--to other --write", "--apply"),
        ("--to no", "not a directory"),
    ):
        assert words in ok(project.tfshim("moves", *args.split()), 1).stderr
    project.write({"list": "null_resource.stays null_resource.new_x"})
    ok(project.tfshim("moves", "--to", "other", "--from", "list", "--apply"), 77)
    project.write({".tfshim.toml": 'protect = "null_resource.x"'})
    ok(project.tfshim("moves", "--to", "other", "--apply"), 77)
    assert stacks.ids() == (stacks.start, {})
    project.write({"other/.tfshim.toml": 'protect = "null_resource.new_x"'})
    ok(project.tfshim("moves", "--to", "other", "--apply"))


def test_in_a_second_workspace_the_first_is_left_alone(on):
    stacks = Stacks(on("1.15.5"), [])
    project, first = stacks.project, stacks.project.read()
    ok(project.bare("workspace", "new", "-state=terraform.tfstate", "prod"))
    ok(project.bare("workspace", "new", "prod", cwd=stacks.other))
    assert len(moves(project, "--to", "other", "--apply")["moves"]) == 3
    stacks.assert_clean()
    assert project.read() == first and not (stacks.other / "terraform.tfstate").exists()
    ok(project.tfshim("undo"))
    assert stacks.ids() == (stacks.start, {})
