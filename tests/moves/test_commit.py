"""Only what was rehearsed is made real."""

import pytest

from tests.builders import call_of, decoded, ids, state_of
from tfshim.errors import ShimError
from tfshim.invocation.address import parse
from tfshim.moves import commit
from tfshim.moves.pairing import Pair
from tfshim.moves.search import Outcome
from tfshim.plans.plan import ResourceChange, Values

STATE = "terraform.tfstate"
REHEARSED = state_of("t.a", "t.b")
OUTCOME = Outcome([Pair(parse("t.a"), parse("t.new"), ())], [], [], [], [])


@pytest.fixture
def call(here):
    here.write({STATE: REHEARSED})
    return call_of("1.15.5", "plan", home=here.env["TFSHIM_HOME"])


def replaced(at):
    state = state_of("t.a", "t.b", serial=4)
    state["resources"][at]["instances"][0]["attributes"]["id"] = "replaced"
    return state


@pytest.mark.parametrize(
    "now",
    [
        replaced(0),
        state_of("t.b", serial=4),
        state_of("t.a", "t.b", "t.new", serial=4),
        state_of("t.a", "t.b", lineage="another"),
    ],
    ids=["source replaced", "source gone", "destination taken", "lineage"],
)
def test_objects_that_changed_during_the_rehearsal_are_not_moved(here, call, now):
    store, rehearsed = commit.movable(call, as_blocks=False)
    before = here.write({STATE: now}).read()
    with pytest.raises(ShimError, match="changed during the rehearsal"):
        commit.apply(store, rehearsed, OUTCOME.routes)
    assert here.read() == before


def test_a_change_to_another_object_is_kept(here, call):
    store, rehearsed = commit.movable(call, as_blocks=False)
    here.write({STATE: replaced(1)})
    commit.apply(store, rehearsed, OUTCOME.routes)
    assert ids(here.state()) == {"t.new": "t.a", "t.b": "replaced"}


def test_an_encrypted_state_is_not_rehearsed(call):
    call = call_of("tofu-1.11.5", "plan", f"-state={STATE}")
    with pytest.raises(ShimError, match="encrypted state decrypted"):
        commit.movable(call.with_variable("TF_ENCRYPTION", "state {}"), as_blocks=False)


@pytest.mark.parametrize(("version", "as_blocks"), [("0.11.14", False), ("1.0.11", True)])
def test_a_release_that_is_too_old_is_refused(call, version, as_blocks):
    with pytest.raises(ShimError, match="needs Terraform"):
        commit.movable(call_of(version, "plan"), as_blocks)


def test_a_state_in_the_old_format_is_refused(here, call):
    here.write({STATE: {"version": 3, "serial": 1, "lineage": "l", "modules": []}})
    with pytest.raises(ShimError, match=r"0\.11's format"):
        commit.movable(call, as_blocks=False)


def test_blocks_that_give_another_plan_are_removed(here, call, monkeypatch):
    deletion = ResourceChange("t.a", "managed", "t", Values(["delete"]))
    monkeypatch.setattr(commit, "rehearse", lambda *_: [deletion])
    with pytest.raises(ShimError, match="another plan"):
        commit.write_blocks(call, decoded(REHEARSED), OUTCOME)
    assert list(here.dir.glob("*.tf")) == []


def test_blocks_replace_no_file(here, call, monkeypatch):
    monkeypatch.setattr(commit, "rehearse", lambda *_: [])
    here.write({"moved.tf": "# mine\n"})
    assert commit.write_blocks(call, decoded(REHEARSED), OUTCOME) == call.path("moved_2.tf")
    assert here.read("moved.tf") == b"# mine\n"
