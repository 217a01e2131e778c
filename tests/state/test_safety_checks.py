"""Each check around a write of state, with the one fault that only it stops."""

import errno
import json
import os
import signal
import stat
import sys

import pytest

from tests.builders import binary_of, call_of, decoded, ids, state_of
from tfshim import files
from tfshim.errors import Interrupted, ShimError
from tfshim.invocation.address import parse
from tfshim.process import interrupts
from tfshim.state import expiry, history, localfile, move, operation, stores, transaction
from tfshim.state.locks import Locked
from tfshim.state.transaction import Step

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes, locks and signals")
STATE = "terraform.tfstate"
LOCKED = "Error acquiring the state lock: already locked"


@pytest.fixture
def local(here):
    return here.write({STATE: state_of("t.a", "t.b")})


def without_a(state):
    return state.with_resources(r for r in state.resources if r.address.name != "a")


def drop_a(call):
    return transaction.change(stores.source(call), "test", without_a)


def assert_in_doubt(here, call):
    """The backup stays, and the record does not claim to know the end."""
    (record,) = history.records(call.settings)
    assert not record.finished
    assert [list(ids(json.loads(path.read_bytes()))) for path in here.backups()] == [["t.a", "t.b"]]


def test_a_write_that_the_file_did_not_take_is_noticed(local, call, monkeypatch):
    monkeypatch.setattr(localfile, "overwrite", lambda *_: None)
    with pytest.raises(ShimError, match="does not hold what tfshim just wrote"):
        drop_a(call)
    assert_in_doubt(local, call)


def test_a_push_that_the_backend_did_not_take_is_noticed(here, remote, call):
    remote.faults["push"] = [remote.succeed]
    with pytest.raises(ShimError, match="does not hold what tfshim just wrote"):
        drop_a(call)
    assert_in_doubt(here, call)


def test_a_push_that_cannot_be_read_back_stays_in_doubt(here, remote, call):
    remote.faults["pull"] = [None, None, remote.fail]
    with pytest.raises(ShimError, match="cannot tell whether the state was written"):
        drop_a(call)
    assert_in_doubt(here, call)


def test_a_push_that_failed_is_an_error_and_leaves_no_record(here, remote, call):
    remote.faults["push"] = [remote.fail]
    with pytest.raises(ShimError, match="`terraform state push` failed"):
        drop_a(call)
    assert (history.records(call.settings), here.backups()) == ([], [])


def test_a_push_that_failed_after_it_was_stored_keeps_its_backup(here, remote, call):
    remote.faults["push"] = [lambda: remote.store() and remote.fail()]
    assert [drop_a(call).id] == [path.stem for path in here.backups()]


def test_the_backup_and_the_intent_are_on_disk_before_the_write(here, remote, call):
    seen = []

    def look():
        (record,) = history.records(call.settings)
        (write,) = record.writes
        seen.append((history.backup(call.settings, write).state.serial, write.result))
        return remote.store()

    remote.faults["push"] = [look]
    drop_a(call)
    assert seen == [(3, history.records(call.settings)[0].writes[0].result)]


def test_no_edit_where_the_record_fits_and_the_backup_does_not(local, call, monkeypatch):
    before, publish = local.read(), files.publish

    def nearly_full(path, *args, **options):
        if path.endswith(".tfstate"):
            raise OSError(errno.ENOSPC, "No space left on device")
        publish(path, *args, **options)

    monkeypatch.setattr(files, "publish", nearly_full)
    with pytest.raises(ShimError, match="cannot keep a backup"):
        drop_a(call)
    assert local.read() == before


def test_a_backup_that_could_not_be_synced_is_no_backup(here, remote, call, monkeypatch):
    def failing(_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", failing)
    with pytest.raises(ShimError, match="cannot keep a backup"):
        drop_a(call)
    assert (remote.pushes, os.listdir(call.settings.history_directory())) == ([], [])


def test_the_backup_of_a_running_operation_does_not_expire(local, call, monkeypatch):
    with operation.recording(call, "test"):
        drop_a(call)
        monkeypatch.setattr(expiry, "_overdue", list)
        expiry.sweep(call.settings)
        assert len(local.backups()) == 1


def test_the_serial_of_a_file_never_goes_back(here, call):
    here.write({STATE: state_of("t.a", serial=9)})
    transaction.change(stores.source(call), "test", lambda _: decoded(state_of("t.b", serial=3)))
    assert here.state()["serial"] == 10


@pytest.mark.parametrize(
    "rival",
    [
        state_of("t.a", "t.b", serial=4),
        state_of("t.a", "t.b", lineage="another"),
        state_of("t.a", "t.b", "t.rival"),
    ],
    ids=["serial", "lineage", "contents"],
)
def test_nothing_is_pushed_over_a_state_that_changed(remote, call, rival):
    before = (store := stores.source(call)).read()
    remote.state = rival
    with pytest.raises(stores.Conflict):
        store.swap(before, without_a(before.state))
    assert remote.pushes == []


@pytest.mark.parametrize(("version", "serial"), [("0.11.14", 2), ("1.15.5", 4)])
def test_a_push_is_one_that_terraform_refuses_after_any_other_write(remote, call, version, serial):
    drop_a(call._replace(binary=binary_of(version)))
    ((words, pushed),) = remote.pushes
    assert (words, pushed["serial"]) == (("state", "push", "-"), serial)


def test_a_push_that_lost_the_race_is_derived_again(remote, call):
    def rival():
        remote.state = state_of("t.a", "t.b", "t.rival", serial=4)
        return remote.fail("cannot overwrite existing state with a different state, same serial")

    remote.faults["push"] = [rival]
    drop_a(call)
    assert list(ids(remote.state)) == ["t.b", "t.rival"]


def test_the_state_is_read_again_after_a_wait_for_the_lock(remote):
    def destroy():
        remote.state = state_of(serial=4)
        return remote.fail(LOCKED)

    remote.faults["push"] = [destroy]
    assert drop_a(call_of("1.15.5", "apply", "-lock-timeout=60s")) is None
    assert ids(remote.state) == {}


def test_a_locked_backend_is_not_waited_for_unasked(remote, call):
    remote.faults["push"] = [lambda: remote.fail(LOCKED)]
    with pytest.raises(Locked):
        drop_a(call)


def test_a_pull_that_a_wrapper_changed_is_not_an_absent_state(remote, call):
    remote.faults["pull"] = [lambda: remote.succeed(b'[log] {"serial": 3}')]
    with pytest.raises(ShimError, match="changes the output"):
        stores.source(call).read()


def test_a_file_that_only_grew_has_changed(local, call):
    before = (store := stores.FileStore(call, call.path("new.tfstate"))).read()
    rivals = local.write({"new.tfstate": state_of("t.rival")}).read("new.tfstate")
    with pytest.raises(stores.Conflict):
        store.swap(before, decoded(state_of("t.a")))
    assert local.read("new.tfstate") == rivals


def test_the_lock_has_the_id_that_terraform_waits_for(local, call):
    info = local.dir / f".{STATE}.lock.info"
    with localfile.locked(call.path(STATE), call.invocation):
        assert json.loads(info.read_text())["ID"]
    assert not info.exists()


@posix
def test_a_new_state_file_is_private(here, call):
    transaction.change(stores.source(call), "test", lambda _: decoded(state_of("t.a")))
    assert stat.S_IMODE((here.dir / STATE).stat().st_mode) == 0o600


@posix
def test_a_history_directory_that_others_could_read_is_closed(local, call):
    os.makedirs(folder := call.settings.history_directory())
    os.chmod(folder, 0o755)
    drop_a(call)
    assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700


def test_a_file_over_the_limit_is_left(local, call, monkeypatch):
    monkeypatch.setattr(localfile, "MAX_BYTES", len(local.read()) - 1)
    with pytest.raises(ShimError, match="over tfshim's limit"):
        drop_a(call)


def test_a_full_disk_leaves_the_old_file(local, call, monkeypatch):
    before, write = local.read(), os.write

    def full(descriptor, data):
        write(descriptor, data[:1])
        raise OSError(errno.ENOSPC, "No space left on device")

    larger = decoded(state_of(*(f"t.n{n}" for n in range(20))))
    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(os, "write", full)
        transaction.change(stores.source(call), "test", lambda _: larger)
    assert local.read() == before


@posix
def test_a_file_is_written_by_a_process_that_a_kill_of_the_shims_group_misses(local, call):
    with localfile.locked(call.path(STATE), call.invocation) as file:
        localfile.overwrite(file, lambda: [b"%20d" % os.getsid(0)])
    assert int(local.read()) != os.getsid(0)


@posix
def test_a_writing_process_that_fails_is_an_error(local, call, monkeypatch):
    with localfile.locked(call.path(STATE), call.invocation) as file:
        monkeypatch.setattr(os, "fsync", None)
        with pytest.raises(ShimError, match=r"writing .* failed"):
            localfile.overwrite(file, lambda: [b"{}"])


def test_an_interrupt_lets_the_write_finish_and_then_stops(here, remote, call, monkeypatch):
    monkeypatch.setattr(interrupts, "received", [])
    monkeypatch.setattr(interrupts, "_listeners", [])
    remote.faults["push"] = [lambda: interrupts._on_signal(signal.SIGINT, None) or remote.store()]
    with pytest.raises(Interrupted):
        drop_a(call)
    assert (list(ids(remote.state)), len(here.backups())) == (["t.b"], 1)


def test_an_encrypted_file_is_left(here, call):
    here.write({STATE: state_of("t.a") | {"encrypted_data": "AA==", "encryption_version": "v0"}})
    with pytest.raises(ShimError, match="is encrypted"):
        drop_a(call)


@pytest.mark.parametrize("by", ["variable", "block"])
def test_a_state_that_was_pulled_decrypted_gets_no_backup_and_no_edit(here, remote, call, by):
    call = call._replace(binary=binary_of("tofu-1.11.5"))
    if by == "variable":
        call = call.with_variable("TF_ENCRYPTION", "state {}")
    else:
        here.write("terraform {\n  encryption {\n  }\n}\n")
    with pytest.raises(ShimError, match="never stores a decrypted backup"):
        drop_a(call)
    assert (remote.pushes, here.backups()) == ([], [])


def test_a_move_never_lands_on_an_object():
    state = decoded(state_of("t.a", "t.b"))
    with pytest.raises(ShimError, match=r"t\.b is in the state already"):
        move.moved(state, {parse("t.a"): parse("t.b")})


def move_a_out(call):
    """Move t.a from the backend to a file. The steps are given in the dangerous order."""
    source, target = stores.source(call), stores.FileStore(call, call.path("other.tfstate"))

    def steps():
        old, new, routes = source.read(), target.read(), {parse("t.a"): parse("t.a")}
        return [
            Step(source, old, move.take(old.state, routes)),
            Step(target, new, move.put(new.state, old.state, routes)),
        ]

    with operation.recording(call, "state mv") as recorded:
        transaction.change_all(recorded, steps)


@pytest.fixture
def other(here):
    """The addresses in the file that `move_a_out` moves to."""
    here.write({"other.tfstate": state_of("t.z", lineage="other")})
    return lambda: sorted(ids(here.state("other.tfstate")))


def test_an_object_arrives_before_it_leaves(remote, call, other):
    seen = []
    remote.faults["push"] = [lambda: seen.append(other()) or remote.store()]
    move_a_out(call)
    assert seen == [["t.a", "t.z"]]


def test_a_second_write_that_fails_takes_the_first_back(remote, call, other):
    remote.faults["push"] = [remote.fail]
    with pytest.raises(ShimError, match="`terraform state push` failed"):
        move_a_out(call)
    assert (other(), history.records(call.settings)) == (["t.z"], [])


def test_but_not_when_the_object_would_then_be_nowhere(remote, call, other):
    def rival():
        remote.state = state_of("t.b", serial=4)
        return remote.fail(LOCKED)

    remote.faults["push"] = [rival]
    with pytest.raises(ShimError, match="No object is lost"):
        move_a_out(call)
    assert other() == ["t.a", "t.z"]


def test_nor_when_a_rival_has_written_on_top_of_the_first(here, remote, call, other):
    rivals = {"other.tfstate": state_of("t.a", "t.rival", "t.z", lineage="other", serial=9)}
    remote.faults["push"] = [lambda: here.write(rivals) and remote.fail()]
    with pytest.raises(ShimError, match="No object is lost"):
        move_a_out(call)
    assert other() == ["t.a", "t.rival", "t.z"]


def test_nor_when_the_second_may_have_been_stored(remote, call, other):
    remote.faults = {"push": [remote.fail], "pull": [None, None, remote.fail]}
    with pytest.raises(ShimError, match="cannot tell"):
        move_a_out(call)
    assert other() == ["t.a", "t.z"]
