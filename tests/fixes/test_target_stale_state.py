import pytest

from tests.builders import state_of
from tests.fixes.helpers import SCHEMA, STATE, Ended, aged, let_a_plan_see, ran

ERROR = 'Error decoding "t.a" from previous state: unsupported attribute "gone"'
FILES = {STATE: aged("data.t.d", "t.a", "t.b", new=["t.c"]), "p": "PK"}


@pytest.fixture(autouse=True)
def upgrading_plan(monkeypatch):
    let_a_plan_see(monkeypatch, state_of("data.t.d", "t.a", "t.b", "t.c"))


@pytest.mark.parametrize(
    ("version", "line", "error"),
    [
        ("1.1.0", "apply -target=t.c", ERROR),
        ("1.4.2", "destroy -target t.c", ERROR.replace("previous", "prior")),
    ],
)
def test_upgraded_and_applied(case, version, line, error):
    apply = case(version, line, FILES, SCHEMA)
    note = "upgraded t.a, t.b to the provider's schema"
    assert apply.wrapped(ran(1, error), ran()) == Ended(0, [line, line], [note], changed=(STATE,))
    assert (
        apply.box.state()["resources"] == aged("data.t.d", new=["t.a", "t.b", "t.c"])["resources"]
    )


def test_a_plan_is_only_explained(case):
    plan, ended = case("1.3.9", "plan -target=t.c", FILES, SCHEMA), ran(1, ERROR)
    assert plan.wrapped(ended) == plan.unwrapped(ended)
    assert (
        plan.explanation(ended)
        == "a provider was upgraded since these were stored. Run `tfshim repair`, then plan."
    )


@pytest.mark.parametrize(
    ("version", "line", "ended"),
    [
        ("1.3.9", "apply -target=t.c", ran()),
        ("1.3.9", "apply -target=t.c", ran(1, ERROR, "Invalid reference")),
        ("1.3.9", "plan -target=t.c", ran(1, "Invalid reference")),
        ("1.3.9", "apply -json -target=t.c", ran(1, ERROR, events=True)),
        ("1.3.9", "apply -target=t.c p", ran(1, ERROR)),
        ("1.3.9", "apply", ran(1, ERROR)),
        ("1.0.11", "apply -target=t.c", ran(1, ERROR)),
        ("1.4.3", "apply -target=t.c", ran(1, ERROR)),
    ],
)
def test_left_alone(case, version, line, ended):
    alike = case(version, line, FILES, SCHEMA)
    assert (alike.wrapped(ended), alike.explanation(ended)) == (alike.unwrapped(ended), None)
