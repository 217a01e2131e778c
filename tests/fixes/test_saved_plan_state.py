import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, REMOTE, STATE, TOFU, Ended, plan_of, ran, split

OWN = state_of("t.a", lineage="own")
FILES = {"p": plan_of(OWN), "x.tfstate": OWN, STATE: state_of("t.b")}


@pytest.mark.parametrize(
    ("version", "files"),
    [
        ("0.12.31", FILES),
        (NEW, FILES | {"older.tfstate": OWN | {"serial": 2}}),
        (TOFU, FILES | {STATE: ""}),
    ],
)
def test_found_by_its_lineage(case, version, files):
    mended = case(version, "apply p", files)
    assert mended.typed == ["apply", f"-state={mended.box.dir / 'x.tfstate'}", "p"]
    assert mended.reason == "the plan was made from x.tfstate; added -state"


@pytest.mark.parametrize(
    ("version", "status", "flag"),
    [(NEW, 0, "-state"), (NEW, 2, "-state"), ("0.11.14", 0, "-state-out")],
)
def test_remembered_from_the_plan(case, version, status, flag):
    planned = case(version, "plan -state=y -out=p").wrapped((ran(status), {"p": "tfplan"}))
    assert planned == Ended(status, ["plan -state=y -out=p"], [])
    mended = case(version, "apply p")
    assert mended.typed == ["apply", f"{flag}={mended.box.dir / 'y'}", "p"]


@pytest.mark.parametrize(
    ("line", "status", "afterwards"),
    [
        ("plan -state=y -out=p", 1, {}),
        ("plan -state=y -out=p", 0, {"p": "tfplan, another"}),
        (f"plan -state={STATE} -out=p", 0, {}),
    ],
)
def test_not_remembered(case, line, status, afterwards):
    case(NEW, line).wrapped((ran(status), {"p": "tfplan"}))
    assert case(NEW, "apply p", afterwards).rewritten == (["apply", "p"], None)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("apply", {}),
        ("apply -state=z p", {}),
        ("apply p", {STATE: OWN}),
        ("apply p", {"x.tfstate": OWN | {"serial": 4}}),
        ("apply p", {"twin.tfstate": OWN}),
        ("apply p", {"p": plan_of(OWN, workspace="prod")}),
        ("apply p", {"p": plan_of(OWN, backend="s3")}),
        ("apply p", REMOTE),
    ],
)
def test_left_alone(case, line, files):
    assert case(NEW, line, FILES | files).rewritten == (split(line), None)


def test_found_where_state_out_points(case):
    mended = case(NEW, "apply -state-out=y p", {"p": plan_of(OWN), "y": OWN})
    assert mended.typed == ["apply", "-state-out=y", f"-state={mended.box.dir / 'y'}", "p"]
