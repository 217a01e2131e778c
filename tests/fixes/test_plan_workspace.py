import pytest

from tests.builders import state_of
from tests.fixes.helpers import TOFU, plan_of

FILES = {"p": plan_of(state_of(), workspace="trial")}


@pytest.mark.parametrize("version", ["0.12.31", "1.14.9", TOFU])
def test_refused(case, version):
    assert case(version, "apply p", FILES, TF_WORKSPACE="live").refusal() == (
        "this plan was made in the workspace trial, and would be applied in live. "
        "Correct TF_WORKSPACE, or plan again."
    )


@pytest.mark.parametrize(
    ("version", "line", "workspace"),
    [
        ("1.15.0", "apply p", "live"),
        ("1.14.9", "apply p", "trial"),
        ("1.14.9", "apply -state=s p", "live"),
    ],
)
def test_left_alone(case, version, line, workspace):
    assert case(version, line, FILES, TF_WORKSPACE=workspace).refusal() is None
