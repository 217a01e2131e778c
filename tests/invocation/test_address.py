import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfshim.invocation.address import Address, Step, parse

NAMES = st.sampled_from(["a", "web-1", "_x", "é", "data", "module"])
KEYS = st.none() | st.integers(0, 999) | st.text(max_size=6) | st.text('a"\\${%].', max_size=6)
MODULES = st.lists(st.builds(Step, NAMES, KEYS), max_size=3).map(tuple)
MODES = st.sampled_from(["managed", "data"])


@given(st.builds(Address, MODULES, MODES, st.just("t"), NAMES, KEYS))
def test_what_is_printed_reads_back(place):
    assert parse(str(place)) == place


@pytest.mark.parametrize(
    "text", ["", "t", "t.n.x", "t[0].n", "t.n[a]", "t.n[]", "module", 't.n["\\q"]', 't.n["${x}"]']
)
def test_not_addresses(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ("t.n", "t.n[0]", True),
        ("t.n[0]", "t.n[1]", False),
        ("t.n", "module.m.t.n", False),
        ("module.m", 'module.m["a"].module.k.t.n', True),
        ('module.m["a"]', 'module.m["b"].t.n', False),
        ("module.m", "module.mm.t.n", False),
        ("module.m", "t.n", False),
    ],
)
def test_contains(outer, inner, expected):
    assert parse(outer).contains(parse(inner)) is expected
