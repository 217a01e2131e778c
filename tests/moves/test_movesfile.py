import json
import re

import pytest
from hypothesis import given, strategies as st

from tests.builders import decoded, ids, state_of
from tfshim.errors import ShimError
from tfshim.moves import blocks, movesfile
from tfshim.state import document, move

STATE = ("t.a", "t.b", "t.c[0]", "t.c[1]", "module.m.t.a", "module.m.module.k.t.a")


def after(text, addresses=STATE):
    state = decoded(state_of(*addresses))
    routes = move.routes(state, movesfile.read(text, "f", state))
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
        ('t.c[*] t.d["k$1"]', {"t.c[0]": 't.d["k0"]', "t.c[1]": 't.d["k1"]'}),
        (
            "t.c t.z\nt.b t.b\nt.* t.${1}_2",
            {"t.a": "t.a_2", "t.c[0]": "t.z[0]", "t.c[1]": "t.z[1]"},
        ),
        ("*.a module.n.$1.a", {"t.a": "module.n.t.a"}),
        ("module.*.t.* module.$1.t.$2$1", {"module.m.t.a": "module.m.t.am"}),
        (
            "module.m.* $1\nt.a t.z",
            {"module.m.t.a": "t.a", "module.m.module.k.t.a": "module.k.t.a", "t.a": "t.z"},
        ),
        ("module.m.module.* module.$1[0]", {"module.m.module.k.t.a": "module.k[0].t.a"}),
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
        "u.* u.$1",
        "t.* t.$2",
        "t.c[*] t.same",
        "t.* $1",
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
        blocks.text(routes)


def test_a_star_alone_is_everything_and_a_star_in_a_key_can_be_just_that():
    assert after("* module.all.$1") == {name: f"module.all.{name}" for name in STATE}
    domains = ('t.a["*.x"]', 't.a["www.x"]')
    assert after('t.a["*.x"] t.b', domains) == {domains[0]: "t.b"}
    assert after('t.a["w*"] t.b["$1"]', domains) == {domains[1]: 't.b["ww.x"]'}


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("t.c t.d", ["t.c t.d"]),
        ("t.c[0] t.d[0]", ["t.c[0] t.d[0]"]),
        ("module.m module.n[0]", ["module.m module.n[0]"]),
        ("module.m.t.a module.n.t.a", ["module.m.t.a module.n.t.a"]),
        ("module.m.module.k module.k", ["module.m.module.k.t.a module.k.t.a"]),
        ("module.e[0] module.f[0]\nmodule.e[1] module.f[1]", ["module.e module.f"]),
        ("module.e[1] module.f[1]", ["module.e[1] module.f[1]"]),
    ],
)
def test_one_block_for_a_whole_only_where_that_is_exact(text, written):
    state = decoded(state_of(*STATE, "module.e[0].t.a", "module.e[1].t.a"))
    routes = move.routes(state, movesfile.read(text, "f"))
    found = blocks.text(routes, [place for place, _ in state.objects()])
    assert list(map(" ".join, re.findall(r"from = (.*)\n  to   = (.*)", found))) == written
