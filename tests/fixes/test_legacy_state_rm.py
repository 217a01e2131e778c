import pytest

from tests.fixes.helpers import NEW, TOFU, Ended, ran

NOTHING = "Invalid target address\n\nNo matching objects found."
LINE = "state rm t.gone"


@pytest.mark.parametrize(("version", "written_for"), [("0.13.0", "0.12"), (TOFU, "0.11")])
def test_mended(case, version, written_for):
    assert case(version, LINE, TFSHIM_WRITTEN_FOR=written_for).wrapped(ran(1, NOTHING)) == Ended(
        0,
        [LINE],
        ["there was nothing to remove, which the script expects to succeed"],
        "No matching resource instances found.\n",
    )


@pytest.mark.parametrize(
    ("version", "written_for", "ended"),
    [
        (NEW, "0.12", ran()),
        (NEW, "0.12", ran(1, "Error acquiring the state lock")),
        (NEW, "0.12", ran(1, NOTHING, "Error releasing the state lock")),
        (NEW, "0.12", ran(1, NOTHING, interrupted=True)),
        (NEW, "0.13", ran(1, NOTHING)),
        (NEW, "", ran(1, NOTHING)),
        ("0.12.31", "0.11", ran(1, NOTHING)),
    ],
)
def test_left_alone(case, version, written_for, ended):
    alike = case(version, LINE, TFSHIM_WRITTEN_FOR=written_for)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
