import pytest

from tests.fixes.helpers import NEW, RECORD, TOFU, ran
from tfshim.output import lock_errors

INFO = "\nLock Info:\n  ID: own-1\n  Path: p\n  Who: Forbidden@host\n"
WAIT = "another run holds the lock; wait for it with -lock-timeout=5m. "
UNKNOWN = WAIT + "The backend did not say which run."
DENIED = "access to the lock was denied. Check the credentials, and that they may write."


def unlock(command):
    return (
        f"{WAIT}If that run is surely dead, check for objects that it made and did not record, "
        f"then run `{command}`."
    )


@pytest.mark.parametrize(
    ("version", "kind", "message", "advice"),
    [
        (NEW, "s3", "ConditionalCheckFailed" + INFO, unlock("terraform force-unlock own-1")),
        (TOFU, "http", "already locked: ID=b-2" + INFO, unlock("tofu force-unlock b-2")),
        (NEW, "cloud", 'locked (lock ID: "o/w")' + INFO, unlock("terraform force-unlock o/w")),
        ("1.5.7", "http", "already locked: ID=" + INFO, UNKNOWN),
        ("1.5.7", "remote", "workspace already locked" + INFO, UNKNOWN),
        (NEW, "consul", "\n\nTerraform acquires a state lock to protect the state", UNKNOWN),
        (NEW, "pg", "already locked" + INFO, WAIT + "The lock ends with that run's process."),
        (NEW, "http", "HTTP remote state endpoint invalid auth", DENIED),
        (NEW, "s3", "StatusCode: 403, api error AccessDenied" + INFO, DENIED),
        (NEW, "http", "Unexpected HTTP response code 404", None),
        (NEW, "local", "Unsupported state file format", None),
    ],
)
def test_advice(case, version, kind, message, advice):
    plan = case(version, "plan", {RECORD: {"backend": {"type": kind}}})
    failed = ran(1, f"Error acquiring the state lock\n\nError message: {message}")
    assert plan.explanation(failed) == advice


def test_0_12_on_a_lock_whose_holder_has_just_let_go():
    said = (
        "Error locking state: Error acquiring the state lock: \n\nTerraform acquires a state lock"
    )
    assert lock_errors.cause(ran(1, said)) == lock_errors.HELD


def test_a_denial_that_is_not_about_the_lock_is_left_alone(case):
    assert case(NEW, "plan").explanation(ran(1, "reading bucket: AccessDenied")) is None
