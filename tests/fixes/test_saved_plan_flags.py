import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, TOFU, message, plan_of

REPLACE_A = (3, message((13, "t.a"), (9, message((1, 6)))))
LIST = {"list": "# the database\r\n\r\nt.a\r\n".encode("utf-16")}


def refusal(case, flags, fields, version=NEW):
    return case(
        version, f"apply {flags} p", LIST | {"p": plan_of(state_of("t.a", "t.b"), fields=fields)}
    ).refusal()


@pytest.mark.parametrize(
    ("flags", "fields", "named"),
    [
        ("-target=t.a", [], "-target"),
        ("-target=t.a", [(5, "t.a"), (5, "t.b")], "-target"),
        ("-target-file=list", [(5, "t.b")], "-target"),
        ("-exclude=t.a", [(5, "t.a")], "-exclude"),
        ("-refresh-only -replace=t.b", [REPLACE_A], "-refresh-only, -replace"),
    ],
)
def test_refused(case, flags, fields, named):
    assert refusal(case, flags, fields, TOFU).startswith(
        f"the plan was not made with this {named},"
    )


@pytest.mark.parametrize(
    ("flags", "fields"),
    [
        ("-target=t.b -target=t.a", [(5, "t.a"), (5, "t.b")]),
        ("-target-file=list", [(5, "t.a")]),
        ("-exclude=t.a", [(6, "t.a")]),
        ("-replace=t.a", [REPLACE_A, (5, "t.a")]),
        ("-replace=t.none", []),
        ("-replace=t.b", [(5, "t.a")]),
        ("-destroy", [(17, 1)]),
        ("-destroy=false", []),
    ],
)
def test_the_plans_own_are_left_alone(case, flags, fields):
    assert refusal(case, flags, fields) is None
