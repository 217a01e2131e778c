import json

import pytest
from hypothesis import given, strategies as st

from tests.builders import decoded, ids, state_of
from tfshim.errors import ShimError
from tfshim.moves import movesfile
from tfshim.state import document, move

STATE = ("t.a", "t.b", "t.c[0]", "t.c[1]", "module.m.t.a", "module.m.module.k.t.a")


def after(text, addresses=STATE):
    state = decoded(state_of(*addresses))
    routes = move.routes(state, movesfile.read(text, "f"))
    result = ids(json.loads(document.encode(move.moved(state, routes))))
    assert sorted(result.values()) == sorted(addresses)
    return {old: new for new, old in result.items() if old != new}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t.a t.b\nt.b t.a", {"t.a": "t.b", "t.b": "t.a"}),
        ("t.a t.tmp\nt.b t.a\nt.tmp t.b", {"t.a": "t.b", "t.b": "t.a"}),
        ("t.a t.b\nt.b t.z", {"t.a": "t.b", "t.b": "t.z"}),
        ("t.a t.y\nt.y t.z", {"t.a": "t.z"}),
        ("t.c t.d", {"t.c[0]": "t.d[0]", "t.c[1]": "t.d[1]"}),
        ("\r\n# x\r\n\t't.a' -> t.a[\"a #b\"] // y\r\n", {"t.a": 't.a["a #b"]'}),
        ("module.m.module.k module.k[0]", {"module.m.module.k.t.a": "module.k[0].t.a"}),
    ],
)
def test_moves(text, expected):
    assert after(text) == expected


@pytest.mark.parametrize(
    "line",
    [
        "t.a",
        "t.b t.x[k]",
        "t.gone t.x",
        "t.b t.c[0]",
        "t.b u.b",
        "t.c t.x[0]",
        "t.b t.z",
        "t.a t.y",
    ],
)
def test_a_bad_line_is_named(line):
    with pytest.raises(ShimError, match=r"^f, line 3: "):
        after(f"t.a t.z\n\n{line}")


@given(st.permutations(range(5)))
def test_any_permutation(order):
    text = "\n".join(f"t.a[{old}] t.a[{new}]" for old, new in enumerate(order))
    expected = {f"t.a[{old}]": f"t.a[{new}]" for old, new in enumerate(order) if old != new}
    assert after(text, [f"t.a[{n}]" for n in range(5)]) == expected


def test_blocks_cannot_swap():
    routes = move.routes(decoded(state_of(*STATE)), movesfile.read("t.a t.b\nt.b t.a", "f"))
    with pytest.raises(ShimError, match="--apply"):
        movesfile.blocks(routes)
