import pytest

from tests.fixes.helpers import NEW, ran

LINE = "plan -detailed-exitcode"
OUTPUTS = '\nChanges to Outputs:\n  + o = "1"\n'
NOTHING = "\nPlan: 0 to add, 0 to change, 0 to destroy.\n"


@pytest.mark.parametrize(("version", "text"), [(NEW, OUTPUTS), ("0.13.0", NOTHING + OUTPUTS)])
def test_mended(case, version, text):
    ended = case(version, LINE, TFSHIM_WRITTEN_FOR="0.12").wrapped(ran(2, stdout=text))
    assert ended.status == 0 and ended.stderr[-1].startswith("only outputs would change")


@pytest.mark.parametrize(
    ("written_for", "line", "reply"),
    [
        ("", LINE, ran(2, stdout=OUTPUTS)),
        ("0.13", LINE, ran(2, stdout=OUTPUTS)),
        ("0.12", LINE + " -destroy", ran(2, stdout=OUTPUTS)),
        ("0.12", LINE, ran(1, "x", stdout=OUTPUTS)),
        ("0.12", LINE, ran(2, stdout="panic")),
        ("0.12", LINE, ran(2, stdout=NOTHING.replace("0", "1", 1) + OUTPUTS)),
        ("0.12", LINE, ran(2, stdout="\n  # t.a has moved to t.b" + NOTHING + OUTPUTS)),
        ("0.12", LINE, ran(2, stdout="\n # t.a will no longer be managed" + NOTHING + OUTPUTS)),
    ],
)
def test_left_alone(case, written_for, line, reply):
    assert case(NEW, line, TFSHIM_WRITTEN_FOR=written_for).wrapped(reply).status == reply.status
