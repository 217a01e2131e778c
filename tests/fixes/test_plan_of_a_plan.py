import pytest

from tests.fixes.helpers import NEW, split

FILES = {"p": "PK", "old": "tfplan", "notes": "text", "infra/main.tf": ""}


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ("plan p", "show p"),
        ("plan old", "show old"),
        ("plan -no-color -input=false -lock=false -refresh=false p", "show -no-color p"),
    ],
)
def test_mended(case, arrived, meant):
    assert case("0.12.0", arrived, FILES).rewritten == (
        split(meant),
        "`plan FILE` is `show FILE` now",
    )


def test_a_graph_of_a_plan(case):
    expected = ["graph", "-draw-cycles", "-plan=p"], "`graph FILE` is `graph -plan=FILE` now"
    assert case("0.15.0", "graph -draw-cycles p", FILES).rewritten == expected


@pytest.mark.parametrize("line", ["plan -detailed-exitcode p", "plan -out=q p"])
def test_refused(case, line):
    expected = "`plan` takes no saved plan now. Use `show FILE`, without these flags."
    assert case(NEW, line, FILES).refusal() == expected


@pytest.mark.parametrize(
    ("version", "line"),
    [
        (NEW, "plan -out p"),
        (NEW, "plan notes"),
        (NEW, "plan p old"),
        (NEW, "apply p"),
        (NEW, "graph notes"),
        ("0.14.11", "graph p"),
        ("0.12.31", "plan infra"),
        ("0.11.14", "plan old"),
    ],
)
def test_left_alone(case, version, line):
    alike = case(version, line, FILES)
    assert (alike.rewritten, alike.refusal()) == ((split(line), None), None)
