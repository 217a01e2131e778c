import json

import pytest

from tests.builders import state_of
from tests.fixes.helpers import plan_of, split

DROPPED = "dropped -var and -var-file, as the saved plan has the same values"
UNSURE = (
    "cannot confirm that these variables are the plan's own. If they are, drop them; "
    "if not, plan again"
)
PLANNED = {"s": "a", "n": 1, "l": [2, 3], "b": True}
SHOW = {
    "show": {"stdout": json.dumps({"variables": {k: {"value": v} for k, v in PLANNED.items()}})}
}
FILES = {
    "p": plan_of(state_of()),
    "same.tfvars": "l = [2, 3]\nundeclared = 1\n",
    "same.json": {"n": 1, "b": True},
    "other.tfvars": 's = "z"\n',
    "list.json": "[]",
    "broken.json": "{",
}


@pytest.mark.parametrize(
    ("version", "flags"),
    [
        ("0.12.31", "-var s=a"),
        ("1.9.8", "-var n=1 -var l=[2,3] -var b=true"),
        ("1.9.8", "-var-file=same.tfvars -var-file=same.json"),
        ("1.9.8", "-var-file=other.tfvars -var s=a"),
        ("tofu-1.10.0", "-var s=a"),
    ],
)
def test_mended(case, version, flags):
    assert case(version, f"apply {flags} p", FILES, SHOW).rewritten == (["apply", "p"], DROPPED)


@pytest.mark.parametrize(
    ("version", "flags"),
    [
        ("1.9.8", "-var s=z"),
        ("1.9.8", "-var l=[3,2]"),
        ("1.9.8", "-var typo=1"),
        ("1.9.8", "-var s=a -var-file=other.tfvars"),
        ("1.9.8", "-var-file=missing"),
        ("1.9.8", "-var-file=list.json"),
        ("1.9.8", "-var-file=broken.json"),
        ("0.11.14", "-var s=a"),
    ],
)
def test_values_that_may_differ_are_kept(case, version, flags):
    line = f"apply {flags} p"
    assert case(version, line, FILES, SHOW).rewritten == (split(line), UNSURE)


@pytest.mark.parametrize(
    ("version", "line"),
    [
        ("1.9.8", "apply -var s=a"),
        ("1.9.8", "apply -var s=a missing"),
        ("1.10.0", "apply -var s=a p"),
        ("tofu-1.11.0", "apply -var s=a p"),
    ],
)
def test_left_alone(case, version, line):
    assert case(version, line, FILES, SHOW).rewritten == (split(line), None)
