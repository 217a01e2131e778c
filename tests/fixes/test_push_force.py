import pytest

from tests.builders import state_of
from tests.fixes.helpers import STATE, Ended, ran

OLDER = "Failed to write state: cannot import state with serial 1 over newer state with serial 3"
UNRELATED = 'Failed to write state: cannot import state with lineage "a" over unrelated state'
SAME = "Failed to write state: cannot overwrite existing state with serial 3 with a different state"
STORED, WANTED = state_of("t.stored"), state_of("t.wanted", serial=1, lineage="other")
FILES = {STATE: STORED, "s": WANTED}


@pytest.mark.parametrize(
    ("version", "error"), [("0.12.25", OLDER), ("0.12.31", UNRELATED), ("0.13.2", SAME)]
)
def test_pushed(case, version, error):
    push = case(version, "state push -force s", FILES)
    note = f"Terraform {version} ignores -force; pushed it under the backend's serial and lineage"
    assert push.wrapped(ran(1, error)) == Ended(
        0, ["state push -force s"], [note], changed=(STATE,)
    )
    assert push.box.state() == WANTED | {"serial": 4, "lineage": STORED["lineage"]}


@pytest.mark.parametrize(
    ("version", "line", "ended"),
    [
        ("0.12.31", "state push -force s", ran()),
        ("0.12.31", "state push -force s", ran(1, "Error acquiring the state lock")),
        ("0.12.31", "state push -force s", ran(1, OLDER, interrupted=True)),
        ("0.12.31", "state push s", ran(1, OLDER)),
        ("0.12.31", "state push -force=false s", ran(1, OLDER)),
        ("0.12.31", "state push -force s s", ran(1, OLDER)),
        ("0.12.24", "state push -force s", ran(1, OLDER)),
        ("0.13.3", "state push -force s", ran(1, OLDER)),
    ],
)
def test_left_alone(case, version, line, ended):
    alike = case(version, line, FILES)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
