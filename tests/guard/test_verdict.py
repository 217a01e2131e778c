import pytest

from tests.builders import call_of
from tfshim.guard import markdown, patterns, report
from tfshim.guard.assessment import Assessment
from tfshim.guard.verdict import MOST, Policy, Request, judge
from tfshim.output.plan_text import PlannedChange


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
    (PlannedChange("t.a", "replace"), Policy(request=Request(replacing=["t.a"]))),
    (PlannedChange("t.a", "replace", tainted=True), Policy()),
    (PlannedChange("aws_instance.a", "replace", tainted=True), Policy()),
    (PlannedChange("t.a", "delete", deposed="1f"), Policy()),
    (PlannedChange("t.a", "delete"), Policy(allow=("t.*",))),
    (PlannedChange("t.a", "delete"), Policy(request=Request(everything=True))),
    (
        PlannedChange('module.m["k"].t.a[1]', "delete"),
        Policy(request=Request(targets=["module.m"])),
    ),
    (PlannedChange("aws_s3_bucket.a", "delete", removed=True), Policy()),
    (PlannedChange("module.m.null_resource.a", "delete"), Policy()),
]


@pytest.mark.parametrize(("change", "policy"), EXCUSED)
def test_each_excuse_holds_until_protect_names_the_object(change, policy):
    assert len(judge([change], policy).excused) == 1
    assert len(judge([change], policy._replace(protect=("*.a",))).protected) == 1


@pytest.mark.parametrize(
    ("change", "asked", "label"),
    [
        (PlannedChange("t.a", "delete"), Request(replacing=["t.a"]), "unknown"),
        (PlannedChange("t.b", "replace", "replace_by_triggers"), Request(), "unknown"),
        (PlannedChange("t.ab", "delete"), Request(targets=["t.a"]), "unknown"),
        (PlannedChange("t.a[10]", "delete"), Request(targets=["t.a[1]"]), "unknown"),
        (PlannedChange("aws_dynamodb_table.a", "replace", tainted=True), Request(), "records"),
        (PlannedChange("aws_ebs_volume.a", "delete", deposed="1f"), Request(), "files"),
        (PlannedChange("random_pet.a", "replace", tainted=True), Request(), "generated"),
        (PlannedChange("null_resource.a", "replace", provisioned=True), Request(), "provisioner"),
    ],
)
def test_what_is_no_excuse(change, asked, label):
    assert judge([change], Policy(request=asked)).surprises == [(change, label)]


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (PlannedChange("t.new", "replace", previous="t.old"), True),
        (PlannedChange("t.old", "forget"), True),
        (PlannedChange("t.new", "move", previous="t.old"), True),
        (PlannedChange("t.old[0]", "move", previous="t.old"), False),
        (PlannedChange("t.old", "move", previous="t.other"), False),
        (PlannedChange("t.old", "create"), False),
    ],
)
def test_protection_follows_the_object(change, lost):
    assert bool(judge([change], Policy(protect=("t.old",))).protected) is lost


@pytest.mark.parametrize(("gone", "size", "refused"), [(10, 20, 10), (9, 9, 0), (10, 21, 0)])
def test_most_of_a_state_is_refused_whatever_its_types(gone, size, refused):
    changes = [PlannedChange(f"null_resource.a[{n}]", "delete") for n in range(gone)]
    assert [label for _, label in judge(changes, Policy(size=size)).surprises] == [MOST] * refused
    assert not judge(changes, Policy(allow=("null_resource",), size=size)).surprises


def assessed(*changes):
    return Assessment(list(changes), judge(list(changes), Policy()))


def test_five_hundred_addresses_fit_on_a_screen():
    said = report.refusal(assessed(*(PlannedChange(f"t.a[{n}]", "delete") for n in range(500))))
    assert said.count("\n") < 50 and all(f"[{n}]" in said for n in range(500))


def test_the_advice_names_patterns_that_will_match_again():
    gone = PlannedChange('module.m["a"].t.site["app-1f.js"]', "delete")
    said = report.refusal(assessed(gone, PlannedChange("t.db[1]", "replace")))
    assert said.endswith('[\n    "module.m.t.site",\n    "t.db[1]",\n  ]')
    assert patterns.matching(["module.m.t.site"], 'module.m["b"].t.site["app-2e.js"]', "t")


def test_a_key_is_only_text_in_markdown(here):
    key = r"`|<img src=x> [a](b) *c* @team #1 https://example.com \\"
    page = markdown.verdict(call_of("1.15.5"), assessed(PlannedChange(f't_u.a["{key}"]', "delete")))
    assert page.splitlines()[-1].startswith(
        r'| delete | t_u.a\["\`\|&lt;img src=x&gt; \[a\](b) \*c\* @&#8203;team #&#8203;1 '
        r'https:&#8203;//example.com \\\\"\] | '
    )


def test_a_shifted_list_is_pointed_to_moves():
    replaced, deleted = PlannedChange("t.l[0]", "replace"), PlannedChange("t.l[1]", "delete")
    said = report.foreseen(assessed(replaced, deleted), with_rename=False)
    assert "tfshim moves" in said and said.endswith('[\n    "t.l",\n  ]')
    assert "tfshim moves" not in report.refusal(assessed(deleted))
