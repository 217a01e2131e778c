import pytest
from hypothesis import given, strategies as st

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
