import json
import random

import pytest

from integration import binaries, recorded
from integration.recorded import resources
from tests.builders import decoded, ids, state_of
from tests.sandbox import notes, ok
from tfshim.errors import ShimError
from tfshim.invocation.address import parse
from tfshim.state import document, move

CASES = recorded.load("mv-*")
REAL = str(binaries.terraform("0.12.31"))
OLD = [
    pytest.param(step, id=f"{name}-{step['name']}")
    for name, case in CASES.items()
    for step in case["steps"]
    if step["argv"][:2] == ["state", "mv"] and step["version"] not in binaries.RELEASES
]
CURRENT = [
    pytest.param(name, step, id=f"{name}-{step['name']}")
    for name, case in CASES.items()
    for step in case["steps"]
    if step["argv"][:2] == ["state", "mv"] and name.split("@")[1] in binaries.RELEASES
]
NEW_TARGET = CASES["mv-single-to-key-new@0.12.17"]["steps"][0]


def upgrading(project, step):
    """Some of the states are older than the binary, which another fix would refuse."""
    return project.shim(*step["argv"], TFSHIM_DISABLE="state-stamp")


def states(project):
    return {
        path.name: resources(project.state(path.name)) for path in project.dir.glob("*.tfstate")
    }


@pytest.mark.parametrize("step", OLD)
def test_every_recording_ends_as_on_the_fixed_release(on, step):
    fixed, project = (on("0.12.31").write({"terraform.tfstate": step["before"]}) for _ in "12")
    expected = ok(fixed.bare(*step["argv"]))
    answer = recorded.answer(step)
    if "-state-out=other.tfstate" in step["argv"] and not step["exit"]:
        answer["write"]["other.tfstate"] = json.dumps(CASES["mv-state-out-key@0.12.18"]["other"])
    done = ok(upgrading(project.standin(step["version"], {"state mv": answer}, REAL), step))
    assert states(project) == states(fixed)
    assert done.stdout.replace("\x1b[0m", "") == expected.stdout.replace("\x1b[0m", "")
    assert "Error" not in done.stderr


@pytest.mark.parametrize(("name", "step"), CURRENT)
def test_sources_that_every_release_refuses(on, name, step):
    project = on(step["version"]).write({"terraform.tfstate": step["before"]})
    destination, before = step["argv"][-1], project.ids()
    if step["exit"]:
        ok(project.bare(*step["argv"]), 1)
    first = before.get("null_resource.a") or before.get("null_resource.a[0]")
    if "whole2" in name or destination in before:  # the user's mistake
        assert notes(ok(upgrading(project, step), 1)) == [] and project.ids() == before
    else:
        ok(upgrading(project, step))
        assert project.ids()[destination] == first and len(project.ids()) == len(before)


@pytest.fixture
def refusing(on):
    """A project whose Terraform refuses every new target."""
    project = on("0.12.31").write({"terraform.tfstate": NEW_TARGET["before"]})
    return project.standin("0.12.17", {"state mv": recorded.answer(NEW_TARGET)}, REAL)


def test_a_move_that_fails_changes_nothing(refusing):
    before = refusing.read()
    ok(refusing.shim("state", "mv", "null_resource.a", 'other_type.b["k"]'), 1)
    assert refusing.read() == before


def test_the_backup_flag_is_heeded(refusing):
    before = refusing.read()
    ok(refusing.shim("state", "mv", "-backup=b", *NEW_TARGET["argv"][-2:]))
    assert refusing.read("b") == before


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
@pytest.mark.parametrize("seed", range(3))
def test_the_editor_agrees_with_terraform_on_random_moves(on, version, seed):
    chance, project, old = random.Random(seed), on(version), version == "0.12.31"
    modules = ["", "module.m.", "module.m.module.k."] + ([] if old else ['module.e["é"].'])
    keys = ["", "[0]", "[7]", '["0"]', '["a b"]']
    start = state_of(
        "t.a", "t.b[0]", "t.b[1]", 'module.m.t.a["x"]', "module.m.module.k.t.c", writer=version
    )
    for entry in start["resources"]:
        entry["provider"] = "provider.null" if old else 'provider["example.com/x/null"]'
        entry["instances"][0]["dependencies"] = [chance.choice(["t.a", "t.b", "module.m.t.a"])]
    project.write({"terraform.tfstate": start})
    ok(project.bare("state", "mv", "t.a", "t.first"))  # from here on, in Terraform's own form
    compared = 0
    while compared < 8:
        state = decoded(project.state())
        source = chance.choice(sorted(ids(project.state())))
        target = chance.choice(modules) + "t." + chance.choice("abc") + chance.choice(keys)
        if chance.random() < 0.25:
            source, target = (str(parse(text).resource) for text in (source, target))
        if project.bare("state", "mv", source, target).returncode:
            continue
        try:
            routes = move.routes(state, [move.Move(parse(source), parse(target))])
        except ShimError as error:
            pytest.fail(f"{source} {target}: {error}")
        ours = json.loads(document.encode(move.moved(state, routes)))
        assert resources(ours) == resources(project.state()), (source, target)
        compared += 1


if LIVE := binaries.extra_releases():

    @pytest.mark.parametrize("version", LIVE)
    @pytest.mark.parametrize("step", OLD)
    def test_live(on, version, step):
        before = step["before"] | {"terraform_version": "0.12.0"}
        fixed, project = (on(v).write({"terraform.tfstate": before}) for v in ("0.12.31", version))
        expected, done = ok(fixed.bare(*step["argv"])), ok(upgrading(project, step))
        assert (states(project), done.stdout.replace("\x1b[0m", "")) == (
            states(fixed),
            expected.stdout.replace("\x1b[0m", ""),
        )
