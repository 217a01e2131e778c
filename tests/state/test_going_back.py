"""What `undo` and `restore` refuse."""

import pytest

from tests.builders import decoded, ids, state_of
from tfshim.errors import ShimError
from tfshim.state import history, operation, rehearsal, restore, stores, transaction, undo

STATE = "terraform.tfstate"


def edit(call, wanted, action="state rm"):
    """Write this state, and return the record of it."""
    transaction.change(stores.source(call), action, lambda _: decoded(wanted))
    return history.records(call.settings)[0]


def upgraded():
    state = state_of("t.b", writer="0.13.7")
    state["resources"][0]["provider"] = 'provider["registry.example/hashicorp/null"]'
    return state


@pytest.fixture
def removal(here, call):
    here.write({STATE: state_of("t.a", "t.b")})
    return edit(call, state_of("t.b"))


def assert_refused(here, call, record, reason):
    before = here.read()
    with pytest.raises(ShimError, match=reason):
        undo.undo(call, record)
    assert here.read() == before


def test_undo_gives_the_objects_back_under_a_higher_serial(here, call, removal):
    undo.undo(call, removal)
    assert (list(ids(here.state())), here.state()["serial"]) == (["t.a", "t.b"], 5)


def test_undo_refuses_a_state_that_changed_since(here, call, removal):
    changed = state_of("t.b", serial=5)
    changed["resources"][0]["instances"][0]["attributes"]["size"] = 2
    assert_refused(here.write({STATE: changed}), call, removal, "has changed since")


def test_undo_of_a_cut_operation_takes_back_only_what_it_named(here, call, removal):
    removal.finished, removal.names, removal.writes[0].result = False, ["t.a"], ""
    assert_refused(here.write({STATE: state_of(serial=5)}), call, removal, "has changed since")
    here.write({STATE: state_of("t.b", serial=4)})
    undo.undo(call, removal)
    assert list(ids(here.state())) == ["t.a", "t.b"]


def test_undo_refuses_another_lineage(here, call, removal):
    here.write({STATE: state_of("t.b", serial=4, lineage="another")})
    assert_refused(here, call, removal, "another lineage")


def test_undo_does_not_take_a_lost_backup_for_an_absent_state(here, call):
    here.write({STATE: state_of("t.a")})
    record = edit(call, state_of("t.a", "t.b"), "import")
    here.backups()[0].unlink()
    assert_refused(here, call, record, "there is no backup")


def test_undo_leaves_no_object_in_no_state(here, call):
    here.write({STATE: state_of("t.a")})
    record = edit(call, state_of("t.a", "t.b"), "state mv")
    assert_refused(here, call, record, r"t\.b would then be in no state")


def test_undo_refuses_an_operation_with_a_rivals_write_inside(here, call):
    here.write({STATE: state_of("t.a", "t.b", "t.c")})
    with operation.recording(call, "state rm"):
        edit(call, state_of("t.b", "t.c"))
        here.write({STATE: state_of("t.b", serial=5)})
        edit(call, state_of())
    assert_refused(here, call, history.records(call.settings)[0], operation.RIVAL)


def test_undo_refuses_the_upgrade_of_a_remote_state(remote, call):
    with pytest.raises(undo.CannotUndo, match="upgraded a remote state"):
        undo.undo(call, edit(call, upgraded()))


def test_undo_refuses_the_id_of_another_workspace(call, removal):
    with pytest.raises(undo.CannotUndo, match="belongs to another state"):
        undo.chosen(call.in_workspace("staging"), removal.id)


def test_undo_does_not_write_to_another_backend(here, remote, call):
    record = edit(call, state_of("t.b"))
    moved = {"backend": {"type": "http", "config": {"address": "elsewhere"}}}
    here.write({".terraform/terraform.tfstate": moved})
    with pytest.raises(undo.CannotUndo, match="it also wrote"):
        undo.undo(call, record)
    assert len(remote.pushes) == 1


def holding(name, object_id):
    state = state_of(name, "t.b")
    state["resources"][0]["instances"][0]["attributes"]["id"] = object_id
    return state


@pytest.mark.usefixtures("removal")
@pytest.mark.parametrize(
    ("today", "obstacle"),
    [
        (state_of("t.b"), ""),
        (holding("t.a", "new"), "another object is at that address now"),
        (holding("t.a[0]", "new"), "another object is at that address now"),
        (holding("t.moved", "t.a"), "that object is at t.moved now; move it back"),
        (upgraded(), "its backup is from before the state was upgraded"),
    ],
    ids=["free", "taken", "taken with count", "moved", "upgraded"],
)
def test_what_restore_does_not_put_back(call, today, obstacle):
    (found,) = restore.search(call, decoded(today), ["t.a"], "")
    assert found.obstacle == obstacle


@pytest.mark.usefixtures("removal")
def test_restore_does_not_copy_an_object_that_went_to_another_file(here, call):
    here.write({"other.tfstate": state_of()})
    other = stores.FileStore(call, call.path("other.tfstate"))
    transaction.change(other, "state mv", lambda _: decoded(state_of("t.a")))
    (found,) = restore.search(call, decoded(here.state()), ["t.a"], "")
    assert "other.tfstate now; move it back" in found.obstacle


def test_restore_takes_nothing_from_the_backup_of_another_state(here, call):
    here.write({"other.tfstate": state_of("t.a")})
    other = stores.FileStore(call, call.path("other.tfstate"))
    transaction.change(other, "state rm", lambda _: decoded(state_of()))
    with pytest.raises(ShimError, match="no backup of this state"):
        restore.search(call, decoded(state_of("t.b")), ["t.a"], "")


@pytest.mark.usefixtures("removal")
def test_restore_leaves_out_what_the_provider_no_longer_finds(here, call, monkeypatch):
    today = decoded(here.state())
    monkeypatch.setattr(rehearsal, "refreshed", lambda *_: today)
    (found,) = restore.verified(call, today, restore.search(call, today, ["t.a"], ""))
    assert "really destroyed" in found.obstacle


@pytest.mark.usefixtures("removal")
def test_restore_stops_at_an_address_that_was_taken_meanwhile(here, call):
    found = restore.search(call, decoded(here.state()), ["t.a"], "")
    with pytest.raises(ShimError, match="came into the state meanwhile"):
        restore.put_back(decoded(holding("t.a", "new")), found)
