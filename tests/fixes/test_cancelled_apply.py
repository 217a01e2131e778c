import pytest

from tests.fixes.helpers import TOFU, Ended, ran

HEARD = "Interrupt received.\nPlease wait for Terraform to exit or data loss may occur.\n"
NOTE = "the run was cancelled and may be unfinished, so its exit status is 1, not 0"


@pytest.mark.parametrize(
    ("version", "line", "ended"),
    [
        ("0.11.14", "apply", ran(interrupted=True)),
        ("0.14.11", "destroy", ran(stdout=HEARD)),
        ("1.0.11", "refresh", ran(interrupted=True)),
    ],
)
def test_failed(case, version, line, ended):
    assert case(version, line).wrapped(ended) == Ended(1, [line], [NOTE])


@pytest.mark.parametrize(
    ("version", "line", "ended"),
    [
        ("0.14.11", "apply", ran()),
        ("0.14.11", "apply", ran(stdout='message = "Interrupt received."\n')),
        ("0.14.11", "apply", ran(1, "Cancelled", interrupted=True)),
        ("0.14.11", "plan", ran(interrupted=True)),
        ("1.1.0", "apply", ran(interrupted=True)),
        (TOFU, "apply", ran(interrupted=True)),
    ],
)
def test_left_alone(case, version, line, ended):
    alike = case(version, line)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
