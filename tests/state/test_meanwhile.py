"""What can go wrong between the look at a state and the write."""

import errno

import pytest

from tests.builders import call_of, decoded, state_of
from tfshim.errors import ShimError
from tfshim.invocation.address import parse
from tfshim.moves import commit
from tfshim.state import localfile, rehearsal, restore, stores, transaction

STATE = "terraform.tfstate"


@pytest.fixture
def call(here):
    here.write({STATE: state_of("t.a", "t.b")})
    return call_of("1.15.5", "plan", home=here.env["TFSHIM_HOME"])


def forget_a(call):
    transaction.change(stores.source(call), "state rm", lambda _: decoded(state_of("t.b")))


def test_a_disk_that_fails_for_good_leaves_the_backup(here, call, monkeypatch):
    def failing(*_):
        raise OSError(errno.EIO, "Input/output error")

    def overwrite(*_):
        monkeypatch.setattr(localfile, "read", failing)
        failing()

    monkeypatch.setattr(localfile, "overwrite", overwrite)
    with pytest.raises(ShimError, match="cannot tell whether"):
        forget_a(call)
    assert len(here.backups()) == 1


def test_an_encrypted_state_is_never_rehearsed(here, call):
    encrypted = call_of("tofu-1.11.5", "plan").with_variable("TF_ENCRYPTION", "x")
    with pytest.raises(ShimError, match="decrypted"):
        rehearsal.refreshed(encrypted, decoded(here.state()), [])
    assert not list(here.tmp.rglob(STATE))


@pytest.mark.parametrize(("name", "its_id"), [("t.a[0]", "new"), ("t.c", "t.a")])
def test_restore_does_not_double_what_a_colleague_has_added(here, call, name, its_id):
    forget_a(call)
    found = restore.search(call, decoded(here.state()), ["t.a"], "")
    later = state_of(name, "t.b")
    later["resources"][0]["instances"][0]["attributes"]["id"] = its_id
    with pytest.raises(ShimError, match="meanwhile"):
        restore.put_back(decoded(later), found)


def test_an_object_that_was_tainted_during_the_rehearsal_is_not_moved(here, call):
    store, rehearsed = commit.movable(call, as_blocks=False)
    later = here.state()
    later["resources"][0]["instances"][0]["status"] = "tainted"
    here.write({STATE: later})
    with pytest.raises(ShimError, match="during the rehearsal"):
        commit.apply(store, rehearsed, {parse("t.a"): parse("t.new")})
