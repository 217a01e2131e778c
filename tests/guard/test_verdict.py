import re
from pathlib import Path

import pytest

from tfshim.guard import patterns, report
from tfshim.guard.verdict import Policy, judge
from tfshim.output.plan_text import PlannedChange

TYPES = Path(__file__).with_name("resource_types.txt").read_text().splitlines()[1:]
HOLDS_DATA = (
    r"_(bucket|table|database|db|cluster|instance|volume|disk|snapshot|queue|topic|stream|vault"
    r"|secret|key|certificate|file_system|share|container|blob|account|repository|registry|zone"
    r"|log_group|workspace|server|cache|domain|resource_group|template_deployment|object|pool)$"
)


def test_no_data_store_is_routine_and_every_provider_pattern_names_a_real_type():
    stores = [kind for kind in TYPES if re.search(HOLDS_DATA, kind)]
    assert len(stores) > 300 and not any(map(patterns.is_routine, stores))
    for pattern in (*patterns.ROUTINE, *patterns.NOT_ROUTINE):
        if pattern.startswith(("aws", "azurerm")):
            assert any(patterns._first([pattern], [kind]) for kind in TYPES), pattern
    assert patterns.is_routine("aws_iam_role_policy_attachment")
    assert not any(map(patterns.is_routine, ("random_id", "azurerm_eventhub_authorization_rule")))


def test_the_documented_routine_types_are_the_real_ones():
    page = (Path(__file__).parents[2] / "docs" / "guard.md").read_text("utf-8")
    table = page.partition("| Provider | Routine types |")[2].partition("\n\n")[0]
    assert tuple(re.findall("`(.*?)`", table)) == patterns.ROUTINE + patterns.NOT_ROUTINE


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("aws_db", True),
        ("aws_*", True),
        ("module.m", True),
        ('module.m["a.b"]', True),
        ("module.m.aws_db.x", True),
        ('module.m["a.b"].aws_db.x', True),
        ("module.m[a.b].aws_db.x[1]", True),
        ("*.x[*]", True),
        ("*.x[01]", False),
        ("*.x[?]", False),
        ("aws_db.x", False),
        ('module.m["a"]', False),
        ("module", False),
    ],
)
def test_patterns(pattern, expected):
    assert bool(patterns.matching([pattern], 'module.m["a.b"].aws_db.x[1]', "aws_db")) is expected


EXCUSED = [
    (PlannedChange("t.a", "replace"), Policy(requested=["t.a"])),
    (PlannedChange("t.a", "replace", tainted=True), Policy()),
    (PlannedChange("t.a", "delete", deposed=True), Policy()),
    (PlannedChange("t.a", "delete"), Policy(allow=("t.*",))),
    (PlannedChange("t.a", "delete"), Policy(reviewed=True)),
    (PlannedChange("module.m.null_resource.a", "delete"), Policy()),
]


@pytest.mark.parametrize(("change", "policy"), EXCUSED)
def test_each_excuse_holds_until_protect_names_the_object(change, policy):
    assert len(judge([change], policy).excused) == 1
    assert len(judge([change], policy._replace(protect=("*.a",))).protected) == 1


def test_what_is_no_excuse():
    changes = [
        PlannedChange("t.a", "delete"),
        PlannedChange("t.b", "replace", "replace_by_triggers"),
    ]
    assert judge(changes, Policy(requested=["t.a"])).surprises == changes
    assert judge(
        [PlannedChange("t.new", "replace", previous="t.old")], Policy(protect=("t.old",))
    ).protected


def test_five_hundred_addresses_fit_on_a_screen():
    changes = [PlannedChange(f"t.a[{n}]", "delete") for n in range(500)]
    said = report.surprises(changes, changes) + report.allow_lines(changes)
    assert said.count("\n") < 50 and all(f"[{n}]" in said for n in range(500))
