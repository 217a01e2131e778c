from typing import NamedTuple

import pytest
from hypothesis import given, settings, strategies as st

from tfshim.invocation.address import index, quote
from tfshim.invocation.damage import Role, mend


class Known(NamedTuple):
    keys: tuple = ()
    kind: str | None = "for_each"

    def stored(self, place):
        return set(self.keys)

    def repetition(self, place):
        return self.kind

    def written(self, place):
        return set()


class NotToBeAsked:
    def __getattr__(self, name):
        raise AssertionError("evidence was gathered for nothing")


KEYS = st.text("ab01 .-/[]'`$,:é*\\", max_size=5)
DAMAGE = {
    "stripped": lambda key: [f"t.n[{key}]"],
    "escaped": lambda key: [f't.n[\\"{quote(key)[1:-1]}\\"]'],
    "doubled": lambda key: [f't.n["{quote(key)}"]'],
    "backslashed": lambda key: [f"t.n[\\{key}\\]"],
    "single": lambda key: [f"t.n['{key}']"],
    "curly": lambda key: [f"t.n[“{key}”]"],
    "retained": lambda key: [f"'t.n[{quote(key)}]'"],
    "split": lambda key: f"t.n[{quote(key)}]".split(),
    "split at the quote": lambda key: ["t.n[", *f"{key}]".split()],
}


@settings(max_examples=1500)
@given(KEYS, st.lists(KEYS, max_size=3), st.sampled_from(list(DAMAGE)))
def test_a_key_comes_back_or_is_left_alone(key, others, shell):
    arrived = DAMAGE[shell](key)
    mended = mend(arrived, Role.EXISTING, Known((key, *others)))
    assert mended in (None, *arrived, f"t.n[{quote(key)}]")


@given(st.text("[]\"\\'a1. “”", max_size=7), st.lists(KEYS, max_size=3), st.sampled_from(Role))
def test_twice_is_once(inside, keys, role):
    if once := mend([f"t.n[{inside}]"], role, Known(tuple(keys))):
        assert mend([once], role, Known(tuple(keys))) == once


@given(st.integers(0, 99) | KEYS, st.sampled_from(Role), st.booleans())
def test_a_valid_address_of_the_right_kind_stays(key, role, applied):
    text, kind = f"t.n{index(key)}", "count" if isinstance(key, int) else "for_each"
    assert mend([text], role, Known((key,) * applied, kind)) == text


@pytest.mark.parametrize(
    "text", ["t.n[a]", 't.n[\\"a\\"]', 't.n[""a""]', "'t.n[\"a\"]'", 't.n["a"]']
)
def test_plain_damage_needs_no_evidence(text):
    assert mend([text], Role.TARGET, NotToBeAsked()) == 't.n["a"]'


@pytest.mark.parametrize(
    ("role", "keys", "kind", "expected"),
    [
        (Role.EXISTING, ("1",), "count", '"1"'),
        (Role.EXISTING, (1,), "for_each", "1"),
        (Role.EXISTING, (1, "1"), "for_each", "1"),
        (Role.NEW, (1,), "for_each", '"1"'),
        (Role.NEW, ("1",), "count", "1"),
        (Role.NEW, ("1",), None, "1"),
        (Role.TARGET, (), "for_each", '"1"'),
        (Role.TARGET, ("1",), None, '"1"'),
        (Role.TARGET, (0,), "for_each", "1"),
        (Role.TARGET, ("1",), "count", "1"),
        (Role.TARGET, (), None, "1"),
    ],
)
def test_numbers(role, keys, kind, expected):
    assert mend(["t.n[1]"], role, Known(keys, kind)) == f"t.n[{expected}]"


@pytest.mark.parametrize("inside", ["", "*", "$key", "count.index", "0-2", '"a'])
def test_never_guessed(inside):
    assert mend([f"t.n[{inside}]"], Role.TARGET, Known((0, 1), "count")) is None
