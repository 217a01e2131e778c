import pytest

from tests.builders import state_of
from tests.fixes.helpers import STATE, with_each

PLAIN = 'resource "t" "a" {}\n'
FOR_EACH = 'resource "t" "a" {\n  for_each = var.x\n}\n'


@pytest.mark.parametrize(
    ("config", "place", "each"),
    [(FOR_EACH, 't.a["k"]', "list"), ("", "t.a[0]", "map"), (PLAIN, "t.a", "list")],
)
def test_repaired(case, config, place, each):
    files = {"main.tf": config, STATE: with_each(state_of(place), each)}
    expected = "`each` contradicts the keys of t.a", state_of(place)["resources"]
    assert case("0.12.31", "plan", files).repaired() == expected


@pytest.mark.parametrize(
    ("version", "config", "state"),
    [
        ("0.12.31", PLAIN, state_of('t.a["k"]', "t.b[0]", "t.c")),
        ("0.12.31", PLAIN, with_each(state_of("t.a[0]"), "")),
        ("0.12.31", PLAIN, with_each(state_of(empty=["t.a"]), "list")),
        ("0.12.31", PLAIN, with_each(state_of("t.a", "t.a[1]"), "map")),
        ("0.12.31", FOR_EACH, with_each(state_of("t.a"), "map")),
        ("0.12.31", "", with_each(state_of("t.a"), "map")),
        ("0.13.0", PLAIN, with_each(state_of("t.a[0]"), "map")),
    ],
)
def test_left_alone(case, version, config, state):
    assert case(version, "plan", {"main.tf": config, STATE: state}).findings() == []
