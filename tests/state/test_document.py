import json

import pytest
from hypothesis import given, strategies as st

from tests.builders import decoded, state_of
from tfshim.errors import ShimError
from tfshim.invocation.address import parse
from tfshim.state import compare, document, move

NUMBERS = st.from_regex(r"-?[1-9][0-9]{0,40}(\.[0-9]{1,40})?(e[+-][0-9]{1,3})?", fullmatch=True)


@given(NUMBERS, st.text(), st.booleans())
def test_numbers_text_and_unknown_fields_survive_exactly(number, text, escaped):
    state = state_of("t.n[0]") | {"future": "NUMBER"}
    (resource,) = state["resources"]
    resource["future"] = text
    resource["instances"][0] |= {"attributes": {"n": "NUMBER", "s": text}, "future": ["NUMBER"]}
    data = json.dumps(state, ensure_ascii=escaped).replace('"NUMBER"', number).encode()
    read = document.decode(data)
    assert json.loads(document.encode(read)) == json.loads(data)
    written = document.encode(read._replace(originals={}))
    exact = {"parse_float": str, "parse_int": str}
    assert json.loads(written, **exact) == json.loads(data, **exact)
    assert json.dumps(text, ensure_ascii=escaped).encode() in written


def test_a_resource_that_an_edit_passes_over_keeps_its_text():
    state = state_of("t.a", "t.b")
    moves = move.routes(read := decoded(state), [move.Move(parse("t.a"), parse("t.c"))])
    assert json.dumps(state["resources"][1]).encode() in document.encode(move.moved(read, moves))


@pytest.mark.parametrize(
    "data",
    [b"{", b"[]", b"{}", b"\xff\xfe{\0", b'{"version": 9}', b'{"version": 4, "resources": [{}]}'],
)
def test_what_is_not_state_is_refused(data):
    with pytest.raises(ShimError, match="not valid Terraform state"):
        document.decode(data)


def test_order_and_layout_are_not_differences_and_values_are():
    one, other = state_of("t.a", "t.b"), state_of("t.b", "t.a")
    spaced = document.decode(json.dumps(other, indent=4).encode())
    assert compare.contents(decoded(one)) == compare.contents(spaced)
    other["resources"][0]["instances"][0]["status"] = "tainted"
    assert compare.differences(*map(compare.contents, (decoded(other), spaced))) == ["t.b"]
