import json

import pytest

from tests.fixes.helpers import NEW, ran


def headings(*changes):
    return "".join(f"  # {change}\n" for change in changes)


def events(**actions):
    changes = ({"resource": {"addr": place}, "action": action} for action, place in actions.items())
    lines = ({"type": "planned_change", "change": change} for change in changes)
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


RENAME = headings("t.a will be destroyed", "t.b will be created")


@pytest.mark.parametrize(
    ("ended", "types"),
    [
        (ran(0, stdout=RENAME), "t"),
        (
            ran(
                2,
                stdout=RENAME
                + headings("u.a[0] will be destroyed", 'module.m.u.a["k"] will be created'),
            ),
            "t, u",
        ),
        (ran(0, stdout=events(delete="t.a", create="t.b"), events=True), "t"),
    ],
)
def test_explained(case, ended, types):
    assert case(NEW, "plan").explanation(ended) == (
        f"this plan destroys and creates {types} at different addresses. "
        "If that is a rename, `tfshim moves` keeps the objects."
    )


@pytest.mark.parametrize(
    ("version", "line", "ended"),
    [
        (NEW, "plan", ran(stdout=headings("t.a will be destroyed", "u.a will be created"))),
        (NEW, "plan", ran(stdout=headings("t.a must be replaced", "t.b will be destroyed"))),
        (
            NEW,
            "plan",
            ran(
                stdout=headings("t.a (deposed object 1f) will be destroyed", "t.b will be created")
            ),
        ),
        (NEW, "plan", ran(stdout=events(delete="t.a", create="u.a"), events=True)),
        (NEW, "plan", ran(1, "Invalid reference", stdout=RENAME)),
        (NEW, "apply", ran(stdout=RENAME)),
        ("0.11.14", "plan", ran(stdout="  - t.destroyed\n  + t.b\n")),
    ],
)
def test_left_alone(case, version, line, ended):
    assert case(version, line).explanation(ended) is None
