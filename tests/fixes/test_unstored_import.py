import pytest

from tests.builders import state_of
from tests.fixes.helpers import STATE, ran

FILES = {STATE: state_of('t.a["oak"]', "t.one[0]", writer="1.5.7")}


@pytest.mark.parametrize("target", ['t.a["oka"]', "t.a", 'module.m[1].t.a["oak"]'])
def test_failed(case, target):
    ended = case("1.5.7", f"import {target} id", FILES).wrapped(ran())
    assert ended.status == 1 and f"has no instance {target}. " in ended.stderr[0]


@pytest.mark.parametrize(
    ("version", "target", "ended"),
    [
        ("1.5.7", 't.a["oak"]', ran()),
        ("1.5.7", "t.one", ran()),
        ("1.5.7", "t.b", ran(1, "no such object")),
        ("1.7.0", "t.b", ran()),
    ],
)
def test_left_alone(case, version, target, ended):
    alike = case(version, f"import {target} id", FILES)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
