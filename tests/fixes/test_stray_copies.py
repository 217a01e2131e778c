"""The life of the copies: whatever happens to a command, none stays and no other file goes."""

import errno
import os
import signal
import sys

import pytest

from tests.builders import call_of
from tests.fixes.helpers import NEW
from tests.sandbox import ok
from tfshim import prescan
from tfshim.errors import Refusal
from tfshim.legacy import copies
from tfshim.process.call import Borrowed

terminal = pytest.importorskip("integration.terminal", reason="needs sh and signals")
in_background, until = terminal.in_background, terminal.until
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and signals")
LEFT = dict(copies.named([("main.tf", b"# a"), ("more.tf", b"# b")]))
USERS = {"tfshim-notes.txt": "a", "tfshim-00001_x.txt": "b", "infra/main.tf": "# c"}
WAITS = "trap 'exit 1' INT; : > started; until [ -e go ]; do sleep 0.02; done"


def traces(box):
    return sorted({name for name in os.listdir(box.dir) if "tfshim" in name} - USERS.keys())


@pytest.fixture
def project(box):
    return box.write(USERS).compiled(NEW, plan=WAITS, fmt="ls", output="")


@pytest.mark.parametrize("whole_group", [False, True])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL"])
def test_no_signal_leaves_a_copy(project, name, whole_group):
    running = in_background(project, project.shim_path, "plan", "infra")
    try:
        until((project.dir / "started").exists)
        assert len(traces(project)) == 3
        (os.killpg if whole_group else os.kill)(running.pid, getattr(signal, name))
        running.communicate()
        until(lambda: not traces(project), 20)
    finally:
        project.write({"go": ""})


# Kills the shim just before the nth time that it opens, locks or removes a file of the copies.
KILLER = """
import os, sys
from tfshim import launch
number, left, shim = int(sys.argv.pop(1)), [int(sys.argv.pop(1))], os.getpid()
def hook(event, args):
    ours = event in ("open", "os.remove") and "tfshim-" in str(args[0]).rpartition("/")[2]
    if os.getpid() == shim and (ours or event == "fcntl.flock"):
        left[0] -= 1
        if not left[0]:
            os.kill(shim, number)
sys.addaudithook(hook)
launch.console()
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_nor_does_one_at_any_step(project, name):
    project.write({"go": ""})
    for step in range(1, 13):
        line = (
            sys.executable,
            "-c",
            KILLER,
            int(getattr(signal, name)),
            step,
            "run",
            "plan",
            "infra",
        )
        done = project.run(*line)
        assert name == "SIGTERM" or done.returncode == -signal.SIGKILL
        until(lambda: not traces(project), 20)


@pytest.mark.parametrize("line", ["fmt", "output", "plan infra"])
def test_the_next_command_clears_what_a_crash_left(project, line):
    ok(project.shim("fmt"))  # from now on it would take the cached path
    half_written = {copies.named([("", b"")] * 2 + [("x.tf", b"# c")])[2][0]: ""}
    project.write(LEFT | half_written | {prescan.COPIES_LOCK: "", "go": ""})
    before = traces(project)
    ok(project.tfshim("explain", "--", *line.split()))
    assert traces(project) == before
    assert "_main.tf" not in ok(project.shim(*line.split())).stdout
    assert traces(project) == []
    assert all(project.read(name).decode() == text for name, text in USERS.items())


@pytest.mark.parametrize(("line", "status"), [("fmt", 77), ("plan infra", 77), ("output", 0)])
def test_a_copy_that_somebody_edited_is_theirs(project, line, status):
    edited = min(LEFT)
    project.write(LEFT | {edited: "# mine", prescan.COPIES_LOCK: ""})
    said = ok(project.shim(*line.split()), status).stderr
    assert (f"{edited} was a copy" in said) == bool(status)
    assert LEFT.keys() < set(traces(project)) and project.read(edited) == b"# mine"


def test_a_file_system_without_locks_is_left_as_it_was(here, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    call = call_of(NEW, "plan")._replace(borrowed=Borrowed("infra", tuple(LEFT.items())))
    with pytest.raises(Refusal, match="No locks available"), copies.placed(call):
        pass
    assert traces(here) == []


def test_a_link_in_the_place_of_the_lock_is_not_followed(project):
    (project.dir / prescan.COPIES_LOCK).symlink_to(project.home / "elsewhere")
    ok(project.shim("plan", "infra"), 77)
    assert not (project.home / "elsewhere").exists()


def test_commands_that_race_each_see_only_their_own_files(project):
    project.write({f"{n}/main.tf": f"# {n}\n" for n in "ab"} | {"plan": "cat ./*_main.tf"})
    running = [(n, in_background(project, project.shim_path, "plan", n)) for n in "abababab"]
    for name, process in running:
        said = process.communicate()[0].splitlines()
        assert [line for line in said if line.startswith("#")] == [f"# {name}"]
    assert traces(project) == []
