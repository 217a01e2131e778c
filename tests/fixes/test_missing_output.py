import pytest

from tests.fixes.helpers import NEW
from tests.sandbox import ok

WARNING = "Warning: No outputs found\n"


def output(box, printed, listed, *args, version=NEW):
    answers = {"output -json": {"stdout": listed}, "output": {"stdout": printed}}
    done = ok(box.standin(version, answers).shim("output", *args))
    return done.stdout, done.stderr


@pytest.mark.parametrize("printed", [WARNING, ""])
def test_no_value(box, printed):
    note = "tfshim: [missing-output] there is no output 'x': the state has none. Apply first.\n"
    assert output(box, printed, "{}\n", "-raw", "x") == ("", printed + note)


@pytest.mark.parametrize(
    ("printed", "listed", "args"),
    [("v", "{}", ["x"]), ("", '{"x": {"value": {}}}', ["x"]), (WARNING, "{}", [])],
)
def test_left_alone(box, printed, listed, args):
    assert output(box, printed, listed, *args) == (printed, "")
