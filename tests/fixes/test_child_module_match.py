import pytest

LISTED = {
    "state list -- t.a": {"stdout": "t.a\nmodule.m.t.a\n"},
    "state list -- t.b": {"stdout": "t.b\n"},
    "state list -- t.c": {"stdout": "t.c\nmodule.m.t.c\nmodule.m2.t.c\n"},
    "state list -state=s -- t.b": {"stdout": "t.b\nmodule.n.t.b[0]\nmodule.n.t.b[1]\n"},
    "state list -- module.m.t.a": {"stdout": "module.m.t.a\n"},
    "state list -- module.m": {"stdout": "module.m.t.a\nmodule.n.module.m.t.a\n"},
}


@pytest.mark.parametrize(
    ("line", "others"),
    [
        ("state rm t.a", "module.m.t.a"),
        ("state rm t.b t.a", "module.m.t.a"),
        ("state mv t.a t.b", "module.m.t.a"),
        ("state mv t.a module.m", "module.m.t.a"),
        ("state rm t.c module.m", "module.m2.t.c"),
        ("state rm -state=s t.b", "module.n.t.b[0], module.n.t.b[1]"),
    ],
)
def test_refused(case, line, others):
    assert case("0.11.14", line, {}, LISTED).refusal() == (
        f"Terraform 0.11.14 would also hit {others}, and would not say so. "
        "Move those to another name first, and back afterwards."
    )


@pytest.mark.parametrize(
    ("version", "line"),
    [
        ("0.11.14", "state rm t.b"),
        ("0.11.14", "state mv t.b t.a"),
        ("0.11.14", "state rm module.m"),
        ("0.11.14", "state rm module.m.t.a"),
        ("0.11.14", "state rm t.a module.m.t.a"),
        ("0.12.0", "state rm t.a"),
    ],
)
def test_left_alone(case, version, line):
    assert case(version, line, {}, LISTED).refusal() is None
