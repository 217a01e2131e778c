"""A rehearsal counts only if its plan read the private copy."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.builders import call_of, decoded, state_of
from tfshim.configuration import backend
from tfshim.errors import ShimError
from tfshim.output import result
from tfshim.state import rehearsal

STATE = state_of("t.a")
NO_CHANGES = b"No changes. Your infrastructure matches the configuration.\n"


@pytest.fixture
def planning(here, monkeypatch):
    """Make `plan` find no changes. Like Terraform, it heeds -state only with a local backend."""
    here.write({"terraform.tfstate": STATE})

    def install(reads="", status=0, stderr=b""):
        def ask(call, *words):
            flags = dict(word.partition("=")[::2] for word in words)
            kind, settings = backend.in_use(call)
            named = kind == "local" and (flags.get("-state") or settings.get("path"))
            with zipfile.ZipFile(flags["-out"], "w") as plan:
                plan.write(reads or named or "terraform.tfstate", "tfstate")
            return result.read(status, NO_CHANGES, stderr)

        monkeypatch.setattr(rehearsal, "ask", ask)

    return install


def test_a_plan_that_read_the_real_state_proves_nothing(call, planning):
    planning(reads="terraform.tfstate")
    with pytest.raises(ShimError, match="did not read the copy"):
        rehearsal.rehearse(call, decoded(STATE))
    with pytest.raises(ShimError, match="did not read the copy"):
        rehearsal.refreshed(call, decoded(STATE), [])


@pytest.mark.parametrize("ending", [{"status": 1}, {"stderr": b"Error: no\n"}])
def test_a_plan_that_failed_proves_nothing(call, planning, ending):
    planning(**ending)
    with pytest.raises(ShimError, match="`terraform plan` failed"):
        rehearsal.rehearse(call, decoded(STATE))


def test_the_users_own_state_and_plan_file_stay_out_of_it(planning):
    planning()
    call = call_of("1.15.5", "plan", "-state=terraform.tfstate", "-out=mine")
    assert rehearsal.rehearse(call, decoded(STATE)) == []
    assert not Path("mine").exists()


def test_a_remote_backend_is_left_out_and_stays_recorded(here, call, planning):
    planning()
    here.write({".terraform/terraform.tfstate": (record := {"backend": {"type": "http"}})})
    assert rehearsal.rehearse(call, decoded(STATE)) == []
    assert json.loads(here.read(".terraform/terraform.tfstate")) == record


def test_a_backend_that_is_not_initialised_is_refused(here, call, planning):
    planning()
    here.write('terraform {\n  backend "http" {}\n}\n')
    with pytest.raises(ShimError, match="not initialised"):
        rehearsal.rehearse(call, decoded(STATE))
