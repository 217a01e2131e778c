import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, REMOTE, STATE


@pytest.mark.parametrize(
    ("version", "line", "name", "writer"),
    [
        ("0.12.31", "apply", STATE, "0.12.30"),
        (NEW, "taint t.a", STATE, "0.13.7"),
        ("0.12.0", "refresh", STATE, "0.11.14"),
        (NEW, "state rm -state=s t.a", "s", "0.12.31"),
    ],
)
def test_refused(case, version, line, name, writer):
    assert case(version, line, {name: state_of("t.a", writer=writer)}).refusal() == (
        f"Terraform {writer} wrote {name}. Once Terraform {version} writes it, "
        f"{writer} cannot read it. To stay, run `tfshim pin {writer}`. "
        f"To move on, run `tfshim upgrade {version}`."
    )


@pytest.mark.parametrize(
    ("version", "line", "writer", "files"),
    [
        ("0.12.31", "apply", "0.12.31", {}),
        ("0.12.30", "apply", "0.12.31", {}),
        (NEW, "apply", "0.14.0", {}),
        (NEW, "plan", "0.12.31", {}),
        (NEW, "state rm -dry-run t.a", "0.12.31", {}),
        (NEW, "apply -state=new", "0.12.31", {}),
        (NEW, "apply", "0.12.31", REMOTE),
        (NEW, "apply", "0.12.31", {"main.tf": 'terraform {\n  backend "http" {}\n}\n'}),
    ],
)
def test_left_alone(case, version, line, writer, files):
    assert case(version, line, files | {STATE: state_of("t.a", writer=writer)}).refusal() is None


def test_an_approval_holds_for_one_state(case):
    (first := case(NEW, "apply", {STATE: state_of()})).refusal()
    assert case(NEW, "apply", TFSHIM_APPROVE=first.code).refusal() is None
    other = {STATE: state_of(lineage="other")}
    assert case(NEW, "apply", other, TFSHIM_APPROVE=first.code).refusal()


@pytest.mark.parametrize(
    ("version", "writer", "found"),
    [
        (NEW, "0.13.7", True),
        ("0.12.31", "0.11.14", True),
        (NEW, "0.12.31", False),  # the legacy provider addresses are the finding there
        (NEW, "1.5.7", False),
    ],
)
def test_doctor_finds_it(case, version, writer, found):
    findings = case(version, "plan", {STATE: state_of("t.a", writer=writer)}).findings()
    assert [f"`tfshim upgrade {version}`" in each.advice for each in findings] == [True] * found
