import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, RECORD, REMOTE, STATE, ran

BACKUP = STATE + ".backup"
EMPTIED = {STATE: "", BACKUP: state_of("t.a")}
LOCK = ran(1, "Error acquiring the state lock\n\nUnsupported state file format")


@pytest.mark.parametrize("line", ["apply", "destroy", "import t.a id"])
def test_refused(case, line):
    said = case(NEW, line, EMPTIED).refusal().replace("'", "")  # Windows paths get quotes
    assert said == (
        f"{STATE} has 0 bytes, so everything would be created again. {BACKUP} is sound (serial 3), "
        "though it may lack the last change. "
        f"To go back to it, run `cp {BACKUP} {STATE}`, and plan."
    )


def test_at_a_configured_path(case):
    record = {RECORD: {"backend": {"type": "local", "config": {"path": "s"}}}}
    assert case(NEW, "apply", record | {"s": "", "s.17.backup": state_of("t.a")}).refusal()


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("apply", {STATE: ""}),
        ("apply", {STATE: "", BACKUP: state_of()}),
        ("apply", {BACKUP: state_of("t.a")}),
        ("apply", EMPTIED | REMOTE),
        ("apply", EMPTIED | {"main.tf": 'terraform {\n  backend "s3" {}\n}\n'}),
        (f"state push {BACKUP}", EMPTIED),
    ],
)
def test_left_alone(case, line, files):
    assert case(NEW, line, files).refusal() is None


def test_a_backup_that_is_damaged_too_is_not_offered(case):
    files = {STATE: '{\n<<<<<<< HEAD\n"version": 4', BACKUP: '{"version": 4, "res'}
    said = case(NEW, "plan", files).explanation(LOCK)
    assert said.startswith(f"{STATE} holds the marks of a merge conflict. No sound backup")


def test_a_sound_state_is_not_blamed(case):
    assert case(NEW, "plan", {STATE: state_of("t.a")}).explanation(LOCK) is None
