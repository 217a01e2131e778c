import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, ran

PROD = {f"terraform.tfstate.d/prod/{STATE}": state_of("t.a", writer=NEW)}


def test_another_workspace_has_one(case):
    assert case(NEW, "plan", PROD, TF_WORKSPACE="prdo").wrapped(ran()).stderr == [
        "the state of the workspace prdo is new, and this directory had one before, in the "
        "workspace prod. Unless this is a new environment, check TF_WORKSPACE and the backend."
    ]


def test_a_file_that_was_there_at_the_last_run(case):
    created = ran(stdout="t.a: Creation complete after 0s")
    apply = case(NEW, "apply")
    assert apply.wrapped((created, {STATE: state_of("t.a", writer=NEW)})).stderr == []
    (apply.box.dir / STATE).unlink()
    assert "had one before, in another place" in apply.wrapped(ran()).stderr[0]


@pytest.mark.parametrize(
    ("line", "files", "workspace"),
    [
        ("plan", {}, "first"),
        ("plan", PROD, "prod"),
        ("plan -state=own", PROD, ""),
        ("plan", PROD | {".terraform/environment": "next"}, ""),
    ],
)
def test_left_alone(case, line, files, workspace):
    assert case(NEW, line, files, TF_WORKSPACE=workspace).wrapped(ran()).stderr == []
