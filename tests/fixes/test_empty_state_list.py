import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, REMOTE, STATE, ran


@pytest.mark.parametrize(
    ("line", "name", "writer"),
    [("state list", STATE, "0.12.31"), ("state list -state=s", "s", NEW)],
)
def test_explained(case, line, name, writer):
    assert case("0.11.14", line, {name: state_of("t.a", writer=writer)}).explanation(ran()) == (
        f"Terraform {writer} wrote this state, and Terraform 0.11.14 cannot read it. "
        f"Run `tfshim pin {writer}`, or `tfshim upgrade {writer} --write` to have the files ported "
        "too. Never edit the version in the state."
    )


@pytest.mark.parametrize(
    ("version", "files"),
    [
        ("0.11.14", {}),
        ("0.11.14", {STATE: state_of(writer="0.11.14")}),
        ("0.11.14", {STATE: state_of(writer="0.11.7")}),
        ("0.11.14", {STATE: state_of(writer=NEW)} | REMOTE),
        ("0.12.0", {STATE: state_of(writer=NEW)}),
    ],
)
def test_left_alone(case, version, files):
    assert case(version, "state list", files).explanation(ran()) is None
