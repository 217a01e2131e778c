import pytest

from tests.builders import state_of
from tests.fixes.helpers import REMOTE, STATE, ran

FILES = {STATE: state_of(writer="1.5.7")}
CREATED = "state snapshot was created by Terraform v0.13.7,\nwhich is newer than current v0.12.31"
FUTURE = "Terraform doesn't allow running any operations against a state of a future Terraform"


@pytest.mark.parametrize(
    ("version", "line", "error", "writer"),
    [
        ("0.12.31", "plan", CREATED, "0.13.7"),
        ("0.11.14", "init", "The state is written by Terraform '0.12.0-rc1'", "0.12.0-rc1"),
        ("0.11.14", "apply", FUTURE, "1.5.7"),
    ],
)
def test_explained(case, version, line, error, writer):
    assert case(version, line, FILES).explanation(ran(1, error)) == (
        f"Terraform {writer} wrote this state, and Terraform {version} cannot read it. "
        f"Run `tfshim pin {writer}`, or `tfshim upgrade {writer} --write` to have the files "
        "ported too. Never edit the version in the state."
    )


@pytest.mark.parametrize(
    ("version", "files", "ended"),
    [
        ("0.12.31", FILES, ran(1, "Invalid reference")),
        ("0.12.31", FILES, ran(0, stdout=CREATED)),
        (
            "0.12.31",
            {STATE: state_of()},
            ran(1, "Resource instance managed by newer provider version"),
        ),
        ("0.11.14", FILES | REMOTE, ran(1, FUTURE)),
        ("0.14.0", FILES, ran(1, CREATED)),
    ],
)
def test_left_alone(case, version, files, ended):
    assert case(version, "plan", files).explanation(ended) is None


def test_doctor_finds_it(case):
    (found,) = case("0.12.31", "plan", FILES).findings()
    assert "`tfshim upgrade 1.5.7 --write`" in found.advice
    assert case("0.12.31", "plan", {STATE: state_of(writer="0.12.31")}).findings() == []
