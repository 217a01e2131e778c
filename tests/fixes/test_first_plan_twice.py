import json

import pytest

from tests.builders import state_of
from tests.fixes.helpers import REMOTE, STATE, TOFU, plan_of

FILES = {"first": plan_of(state_of(lineage="")), "later": plan_of(state_of("t.a")), "broken": "PK"}
APPLIED = {STATE: state_of("t.a")}


@pytest.mark.parametrize(
    ("version", "line", "files"),
    [
        ("0.12.0", "apply first", APPLIED),
        ("1.3.7", "apply -state=s first", {"s": state_of("t.a")}),
        ("1.3.7", "apply first", REMOTE),
    ],
)
def test_refused(case, version, line, files):
    pulled = {"state pull": {"stdout": json.dumps(state_of("t.a"))}}
    assert case(version, line, FILES | files, pulled).refusal() == (
        "this plan was made when there was no state, and there is one now. Applying it "
        "would create everything again and forget what exists. Plan again."
    )


@pytest.mark.parametrize(
    ("version", "line", "files"),
    [
        ("1.3.7", "apply first", {}),
        ("1.3.7", "apply first", {STATE: state_of(empty=["t.a"])}),
        ("1.3.7", "apply later", APPLIED),
        ("1.3.7", "apply broken", APPLIED),
        ("1.3.7", "apply", APPLIED),
        ("0.11.14", "apply first", APPLIED),
        ("1.3.8", "apply first", APPLIED),
        (TOFU, "apply first", APPLIED),
    ],
)
def test_left_alone(case, version, line, files):
    assert case(version, line, FILES | files).refusal() is None
