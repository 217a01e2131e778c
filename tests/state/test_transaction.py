import os
import stat
import subprocess
import sys

import pytest

from tests.builders import call_of, ids, state_of
from tfshim.errors import ShimError
from tfshim.state import stores, transaction

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and locks")


@pytest.fixture
def store(here):
    here.write({"terraform.tfstate": state_of("t.a", "t.b")})
    return stores.source(call_of("1.15.5", "apply", home=here.env["TFSHIM_HOME"]))


def drop_a(state):
    return state.with_resources(r for r in state.resources if r.address.name != "a")


def test_a_write_has_a_backup_and_raises_the_serial(here, store):
    before = here.read()
    transaction.change(store, "test", drop_a)
    assert (list(ids(here.state())), here.state()["serial"]) == (["t.b"], 4)
    assert [backup.read_bytes() for backup in here.backups()] == [before]
    assert transaction.change(store, "test", drop_a) is None


@posix
def test_backups_are_private(here, store):
    transaction.change(store, "test", drop_a)
    folder = here.backups()[0].parent
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_no_backup_no_edit(here, store):
    before = here.write({"../home/tfshim/history": "in the way"}).read()
    with pytest.raises(ShimError, match="cannot keep a backup"):
        transaction.change(store, "test", drop_a)
    assert here.read() == before


def test_a_lost_race_derives_the_edit_again(here, store):
    rivals = [state_of("t.a", "t.b", "t.rival", serial=4)]

    def edit(state):
        if rivals:
            here.write({"terraform.tfstate": rivals.pop()})
        return drop_a(state)

    transaction.change(store, "test", edit)
    assert list(ids(here.state())) == ["t.b", "t.rival"]
    assert len(here.backups()) == 1


def test_it_gives_up_in_the_end(here, store, monkeypatch):
    monkeypatch.setattr(transaction, "ATTEMPTS", 3)

    def edit(state):
        here.write({"terraform.tfstate": state_of("t.a", serial=state.serial + 1)})
        return drop_a(state)

    with pytest.raises(ShimError, match="other writers"):
        transaction.change(store, "test", edit)
    assert (here.state()["serial"], here.backups()) == (6, [])


@posix
def test_terraforms_lock_is_respected(here, store):
    hold = "import fcntl; f = open('terraform.tfstate', 'r+'); fcntl.lockf(f, 2); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", hold], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(ShimError, match="holds the lock"):
            transaction.change(store, "test", drop_a)
        holder.communicate(b"\n")
    assert len(ids(here.state())) == 2


@posix
@pytest.mark.parametrize(
    ("start", "finish"),
    [
        ("f.truncate(99)", "f.write(text); f.flush()"),
        ("pass", "os.unlink(f.name); open(f.name, 'w').write(text)"),
    ],
    ids=["half written", "replaced"],
)
def test_a_writer_that_holds_the_lock_is_waited_for(here, start, finish):
    hold = "import fcntl, os, time; f = open('terraform.tfstate', 'r+'); text = f.read(); f.seek(0)"
    hold += f"; fcntl.lockf(f, 2); {start}; print(); time.sleep(0.5); {finish}"
    here.write({"terraform.tfstate": state_of("t.a", "t.b")})
    store = stores.source(call_of("1.15.5", "apply", "-lock-timeout=60s"))
    with subprocess.Popen([sys.executable, "-uc", hold], stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        transaction.change(store, "test", drop_a)
    assert list(ids(here.state())) == ["t.b"]


def test_the_file_keeps_its_inode_for_a_terraform_that_waits_on_it(store):
    before = os.stat(store.path).st_ino
    transaction.change(store, "test", drop_a)
    assert os.stat(store.path).st_ino == before
