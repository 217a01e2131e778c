import pytest

from tests.fixes.helpers import NEW, SCHEMA, STATE, aged, let_a_plan_see


@pytest.mark.parametrize(
    ("version", "old", "new"),
    [("0.12.0", ["t.a"], ["t.b"]), (NEW, ["module.m.t.a[0]", "t.b"], ["t.a"])],
)
def test_repaired(case, monkeypatch, version, old, new):
    let_a_plan_see(monkeypatch, upgraded := aged(new=old + new))
    assert case(version, "plan", {STATE: aged(*old, new=new)}, SCHEMA).repaired() == (
        f"{', '.join(old)} has attributes that its provider no longer has",
        upgraded["resources"],
    )


@pytest.mark.parametrize(
    ("version", "state", "answers"),
    [
        (NEW, aged(new=["t.a"]), SCHEMA),
        (NEW, aged("unknown_type.a"), SCHEMA),
        (NEW, aged("t.a"), {"providers schema": {"exit": 1}}),
        (NEW, aged(), SCHEMA),
        ("0.11.14", aged("t.a"), SCHEMA),
    ],
)
def test_left_alone(case, version, state, answers):
    assert case(version, "plan", {STATE: state}, answers).findings() == []
