import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, RECORD, REMOTE

FILES = {
    "record": REMOTE[RECORD],
    "state": state_of("t.a"),
    "state-of-0.11": REMOTE[RECORD] | {"modules": [{"resources": {"t.a": {"primary": {}}}}]},
}


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("apply -state=record", "-state"),
        ("state mv -state-out record t.a t.b", "-state-out"),
        ("taint -state=state -backup=record t.a", "-backup"),
        ("state mv -backup-out=record t.a t.b", "-backup-out"),
    ],
)
def test_refused(case, line, flag):
    assert case(NEW, line, FILES).refusal() == (
        f"record is no state, but the record of a backend, and {flag} would overwrite it. "
        "Run `terraform state pull` in its directory, and name the file that you save it "
        "in. Afterwards, send that back with `terraform state push`."
    )


@pytest.mark.parametrize(
    "line",
    [
        "apply -state=state",
        "apply -state=state-of-0.11",
        "apply -state-out=missing",
        "apply -state=record -state=state",
        "plan -state=record",
        "state list -state=record",
    ],
)
def test_left_alone(case, line):
    assert case(NEW, line, FILES).refusal() is None
