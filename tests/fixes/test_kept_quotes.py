import pytest

from tests.fixes.helpers import NEW, PROJECT, split

REASON = "removed quotes that the shell passed on as part of an argument"
FILES = PROJECT | {"'quoted'": "", "quoted": ""}


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ("-chdir='far'│plan", "-chdir=far│plan"),
        ("plan│'-lock=false'│-out='p'", "plan│-lock=false│-out=p"),
        ("plan -var 's=a'", "plan -var s=a"),
        ("plan -var-file=“prod.tfvars”", "plan -var-file=prod.tfvars"),
        ("show '.plan'", "show .plan"),
    ],
)
def test_mended(case, arrived, meant):
    assert case(NEW, arrived, FILES).rewritten == (split(meant), REASON)


@pytest.mark.parametrize(
    "line",
    [
        "plan│-out=it's",
        "plan -var s='a'",
        "plan -var-file='missing'",
        "plan -var-file='quoted'",
        "plan '-no-such-flag'",
        "-chdir='missing' plan",
        "show 'missing'",
        "plan -target='a=b'",
        "workspace new 'prod.tfvars'",
        "show '.plan' more",
    ],
)
def test_left_alone(case, line):
    assert case(NEW, line, FILES).rewritten == (split(line), None)
