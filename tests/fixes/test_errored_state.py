import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, Ended, ran

NAME = "errored.tfstate"
ERRORED = state_of("t.a", "t.b", serial=4)
BEHIND = state_of("t.a", serial=3)
PROBLEM = "an earlier run left errored.tfstate, and the state does not have what that run did"
ADVICE = (
    "If nobody has applied since, run `terraform state push errored.tfstate`. "
    "Otherwise import what it lists, and remove it."
)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("apply", {NAME: ERRORED, STATE: BEHIND}),
        ("destroy", {NAME: ERRORED}),
        ("apply", {NAME: ERRORED, STATE: state_of("t.a", "t.c", serial=9)}),
        ("apply", {NAME: ERRORED, STATE: ERRORED | {"serial": 3}}),
        ("apply", {NAME: "{ cut short", STATE: BEHIND}),
    ],
)
def test_refused(case, line, files):
    refused = case(NEW, line, files)
    assert refused.refusal() == f"{PROBLEM}. {ADVICE}"
    assert [(found.problem, found.advice) for found in refused.findings()] == [(PROBLEM, ADVICE)]


@pytest.mark.parametrize("state", [ERRORED, state_of("t.a", "t.b", "t.c", serial=9)])
def test_set_aside_once_the_state_has_it_all(case, state):
    apply = case(NEW, "apply", {NAME: ERRORED, STATE: state})
    assert (apply.refusal(), apply.findings()) == (None, [])
    note = f"the state has all that {NAME} has; renamed it to {NAME}.resolved"
    assert apply.wrapped(ran()) == Ended(0, ["apply"], [note], changed=(NAME, f"{NAME}.resolved"))


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("apply", {STATE: BEHIND}),
        ("apply", {NAME: ERRORED | {"lineage": "another"}, STATE: BEHIND}),
        ("plan", {NAME: ERRORED, STATE: BEHIND}),
        (f"state push {NAME}", {NAME: ERRORED, STATE: BEHIND}),
    ],
)
def test_left_alone(case, line, files):
    alike = case(NEW, line, files)
    assert (alike.refusal(), alike.wrapped(ran())) == (None, Ended(0, [line], []))


def test_an_approval_holds_for_one_file(case):
    (first := case(NEW, "apply", {NAME: ERRORED})).refusal()
    assert case(NEW, "apply", TFSHIM_APPROVE=first.code).refusal() is None
    assert case(NEW, "apply", {NAME: BEHIND}, TFSHIM_APPROVE=first.code).refusal()


def test_nothing_is_found_without_the_file(case):
    assert case(NEW, "plan", {STATE: BEHIND}).findings() == []
