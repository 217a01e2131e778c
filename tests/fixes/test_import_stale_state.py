import pytest

from tests.builders import state_of
from tests.fixes.helpers import STATE, Ended, aged, let_a_plan_see, ran

LINE = "import t.new id"
FILES = {STATE: aged("t.a", 't.b["k"]', "t.unnamed")}


def undecodable(*places):
    detail = "Instance {} data could not be decoded from the state: unsupported attribute."
    return [f"Invalid resource instance data in state\n\n{detail.format(p)}" for p in places]


@pytest.fixture(autouse=True)
def upgrading_plan(monkeypatch):
    let_a_plan_see(monkeypatch, state_of("t.a", 't.b["k"]', "t.unnamed"))


@pytest.mark.parametrize(
    ("version", "layers"), [("0.12.0", [["t.a", 't.b["k"]']]), ("1.2.9", [["t.a"], ['t.b["k"]']])]
)
def test_upgraded_and_imported(case, version, layers):
    failures = [ran(1, *undecodable(*layer), stdout="Importing\n") for layer in layers]
    imported = case(version, LINE, FILES)
    assert imported.wrapped(*failures, ran(stdout="Importing\nImport successful!\n")) == Ended(
        0,
        [LINE] * (len(layers) + 1),
        ["""upgraded t.a, t.b["k"] to the provider's schema"""],
        "Import successful!\n",
        (STATE,),
    )
    assert (
        imported.box.state()["resources"] == aged("t.unnamed", new=["t.a", 't.b["k"]'])["resources"]
    )


def test_another_failure_of_the_second_run_stands(case):
    ended = case("1.2.9", LINE, FILES).wrapped(ran(1, *undecodable("t.a")), ran(1, "No such id"))
    said = ["upgraded t.a to the provider's schema", "Error: No such id"]
    assert ended == Ended(1, [LINE, LINE], said, changed=(STATE,))


@pytest.mark.parametrize(
    ("version", "ended"),
    [
        ("1.2.9", ran()),
        ("1.2.9", ran(1, "No such id")),
        ("1.2.9", ran(1, *undecodable("t.a"), "No such id")),
        ("1.2.9", ran(1, *undecodable("t.a"), interrupted=True)),
        ("1.2.9", ran(1, *undecodable("no address"))),
        ("0.11.14", ran(1, *undecodable("t.a"))),
        ("1.3.0", ran(1, *undecodable("t.a"))),
    ],
)
def test_left_alone(case, version, ended):
    alike = case(version, LINE, FILES)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
