"""What is foreseen of an `init` that copies state, between two local backends."""

import os

import pytest

from tests.builders import call_of, decoded, state_of
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.output import result
from tfshim.state import migration

NEW = {"path": "new.tfstate", "workspace_dir": "new.d"}
BLOCK = (
    'terraform {\n backend "local" {\n  path = "new.tfstate"\n  workspace_dir = "new.d"\n }\n}\n'
)


@pytest.fixture
def init(here, monkeypatch):
    """An `init` from the default files. The shim's own one only records the new backend."""

    def ask(call, *_):
        here.write({backend.record_path(call): {"backend": {"type": "local", "config": NEW}}})
        return result.read(0, b"", b"")

    monkeypatch.setattr(migration, "ask", ask)
    here.write({"main.tf": BLOCK, "terraform.tfstate": state_of("t.a")})
    return call_of("1.15.5", "init", "-force-copy", home=here.env["TFSHIM_HOME"])


@pytest.mark.parametrize(("there", "count"), [(["t.other"], 1), (["t.a"], 0), ([], 0)])
def test_only_another_state_counts_as_overwritten(here, init, there, count):
    here.write({"new.tfstate": state_of(*there)})
    assert len(migration.foreseen(init).overwrites) == count


def test_a_workspace_that_is_not_selected_is_overwritten_too(here, init):
    here.write({"terraform.tfstate.d/live/terraform.tfstate": state_of("t.a")})
    here.write({"new.d/live/terraform.tfstate": state_of("t.other")})
    assert [new.store.call.workspace for _, new in migration.foreseen(init).overwrites] == ["live"]


def test_a_first_migration_erases_the_local_state(init):
    assert [end.store.path for end in migration.foreseen(init).erases] == [
        init.path("terraform.tfstate")
    ]


def test_settings_that_cannot_be_read_may_lead_anywhere(here):
    here.write({"main.tf": 'terraform {\n backend "local" {}\n}\n', "terraform.tfstate": "{}"})
    assert not migration.may_move(call_of("1.15.5", "init"))
    assert migration.may_move(call_of("1.15.5", "init", "-backend-config=missing.hcl"))


def test_a_backend_that_could_not_be_recorded_is_an_error(init, monkeypatch):
    monkeypatch.setattr(migration, "ask", lambda *_: result.read(1, b"", b"Error: no\n"))
    with pytest.raises(ShimError, match="`terraform init` failed"):
        migration.foreseen(init)


def test_the_shims_own_init_has_no_state_to_migrate(here, init):
    here.write({"terraform.tfstate.d/live/terraform.tfstate": state_of("t.a")})
    private = migration.attached(init, [BLOCK])
    assert sorted(os.listdir(private.directory)) == [".terraform", "0.tf"]


def test_the_shims_own_init_keeps_out_of_the_users_data_directory(here, init, monkeypatch):
    monkeypatch.setenv("TF_DATA_DIR", str(here.dir / "data"))
    migration.attached(init, [BLOCK])
    assert not (here.dir / "data").exists()


def test_a_state_that_did_not_arrive_is_missed(here, call):
    here.write({"terraform.tfstate": state_of("t.a")})
    arrived, left = decoded(state_of("t.a")), decoded(state_of("t.b"))
    assert migration.holds_all(call, [arrived])
    assert not migration.holds_all(call, [arrived, left])
