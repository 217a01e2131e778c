import pytest


@pytest.mark.parametrize(
    ("version", "line"), [("1.1.0", "apply"), ("1.1.1", "destroy -auto-approve")]
)
def test_refused(case, version, line):
    reason = "can save an empty state and report success. Run `tfshim pin 1.1.9`."
    assert case(version, line).refusal() == f"Terraform {version} {reason}"


@pytest.mark.parametrize(
    ("version", "line"),
    [("1.0.11", "apply"), ("1.1.2", "apply"), ("1.1.0", "plan"), ("1.1.0", "apply -help")],
)
def test_left_alone(case, version, line):
    assert case(version, line).refusal() is None


def test_an_approval_holds_for_one_release(case):
    (first := case("1.1.0", "apply")).refusal()
    assert case("1.1.0", "apply", TFSHIM_APPROVE=first.code).refusal() is None
    assert case("1.1.1", "apply", TFSHIM_APPROVE=first.code).refusal()
