import pytest
from hypothesis import given, strategies as st

from tests.builders import decoded, ids, state_of
from tests.fixes.helpers import NEW, STATE, message, plan_of, ran
from tfshim.fixes import dropped_update
from tfshim.output.plan_text import PlannedChange
from tfshim.state import compare

OLD = "1.13.5"
BEFORE = state_of("t.a", "t.b", writer=OLD)
UPDATE_A = (3, message((13, "t.a"), (9, message((1, 3)))))
FILES = {STATE: BEFORE, "p": plan_of(BEFORE, fields=[UPDATE_A])}


def test_only_what_was_updated_comes_back(case):
    apply = case(OLD, "apply p", FILES)
    ended = apply.wrapped((ran(1, "x"), {STATE: state_of("t.c", serial=4, writer=OLD)}))
    said = "Terraform 1.13.5 dropped t.a from the state as its update failed; put it back"
    assert (ended.status, ended.stderr) == (1, ["Error: x", said])
    assert ids(apply.box.state()) == {"t.a": "t.a", "t.c": "t.c"}


def test_a_deposed_object_neither_blocks_it_nor_comes_back(case):
    before, after = state_of("t.a", "t.a", writer=OLD), state_of("t.a", serial=4, writer=OLD)
    before["resources"][0]["instances"][1] |= {"deposed": "01", "attributes": {"id": "destroyed"}}
    after["resources"][0]["instances"][0] |= {"deposed": "02", "attributes": {"id": "waiting"}}
    apply = case(OLD, "apply p", {STATE: before, "p": plan_of(before, fields=[UPDATE_A])})
    apply.wrapped((ran(1, "x"), {STATE: after}))
    stored = apply.box.state()["resources"][0]["instances"]
    assert [each["attributes"]["id"] for each in stored] == ["t.a", "waiting"]


def moved_away():
    state = state_of("t.z", writer=OLD)
    state["resources"][0]["instances"][0]["attributes"]["id"] = "t.a"
    return state


@pytest.mark.parametrize(
    ("version", "ended", "after"),
    [
        (OLD, ran(1, "x"), BEFORE),
        (OLD, ran(), state_of("t.b", writer=OLD)),
        (OLD, ran(1, "x"), moved_away()),
        (OLD, ran(1, "x"), state_of("t.b", lineage="another", writer=OLD)),
        ("1.14.2", ran(1, "x"), state_of("t.b", writer=OLD)),
        (NEW, ran(1, "x"), state_of("t.b", writer=OLD)),
    ],
)
def test_left_alone(case, version, ended, after):
    alike = case(version, "apply p", FILES)
    assert alike.wrapped((ended, {STATE: after})) == alike.unwrapped(ended)


NAMES = st.sets(st.sampled_from(["t.a", "t.b[0]", "t.b[1]", 'module.m["k"].t.c']))


@given(NAMES, NAMES, NAMES)
def test_it_adds_exactly_what_was_updated_and_is_gone(before, after, updated):
    old, now = (decoded(state_of(*sorted(names), writer=OLD)) for names in (before, after))
    routes = dropped_update.lost(old, now, [PlannedChange(name, "move") for name in updated])
    result = compare.contents(dropped_update.restored(old, now, routes))
    assert result.keys() == after | (before & updated)
    assert result.items() <= compare.contents(old).items() | compare.contents(now).items()
