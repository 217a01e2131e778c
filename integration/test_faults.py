import contextlib
import itertools
import json
import os
import signal
import sys

import psutil
import pytest

from integration import saboteur
from integration.terminal import at_terminal, in_background, until
from tests.sandbox import TFSHIM, ok

APPLY = ("apply", "-auto-approve")
ONE = 'resource "null_resource" "a" {}\n'
TWO = ONE + 'resource "null_resource" "b" {}\n'
SIGNALS = [signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
WAITING = """
resource "null_resource" "waits" {
  provisioner "local-exec" {
    command = "touch started; until [ -e go ]; do sleep 0.05; done"
  }
}
"""


def survivors(project):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            found += [process] if process.cwd() == str(project.dir) else []
    return found


def sabotaged(project, number, *args, **env):
    """Run once for each effect that the command has, and yield after each run."""
    for point in itertools.count(1):
        done = project.run(sys.executable, saboteur.__file__, int(number), point, *args, **env)
        if not (project.dir / "sabotaged").exists():
            print(f"{point - 1} kill points")
            assert point > 3 and done.returncode == 0
            return
        (project.dir / "sabotaged").rmdir()
        if number == signal.SIGKILL:
            until(lambda: not survivors(project))
        else:
            assert not survivors(project) and not list(project.tmp.glob("tfshim-*")), point
        yield done


def unshared(project, *namespaces):
    """The start of a command that runs in namespaces of its own."""
    command = ["unshare", *["--map-root-user"] * (os.geteuid() != 0), *namespaces]
    if sys.platform != "linux" or project.run(*command, "true").returncode:
        pytest.skip("needs Linux namespaces")
    return command


def history(project):
    return json.loads(ok(project.tfshim("history", "--json")).stdout)


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("remote", [False, True])
def test_a_signal_at_each_step_of_a_transaction(on, http, number, remote):
    project = on("0.12.31").applied(TWO + (http.block() if remote else ""))
    ok(project.shim("state", "rm", "null_resource.a"))
    new = project.ids()
    ok(project.tfshim("undo"))  # the next undo shrinks the file, which takes two steps
    old, (entry, first) = project.ids(), history(project)
    start, known = http.data if remote else project.read(), {entry["id"], first["id"]}
    for _ in sabotaged(project, number, "undo", entry["id"]):
        now = project.ids()
        assert now in (old, new) and http.lock is None
        records = [record for record in history(project) if record["id"] not in known]
        known |= {record["id"] for record in records}
        assert all(json.loads(project.read(record["backup"]))["resources"] for record in records)
        assert records or now == old
        assert not any(record["undoable"] for record in records) or now == new
        assert number == signal.SIGKILL or [r["undoable"] for r in records] == [True] * (now == new)
        setattr(http, "data", start) if remote else project.write({"terraform.tfstate": start})
    assert project.ids() == new


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_at_each_step_of_a_guarded_apply(on, http, number):
    project = on("1.15.5").applied(ONE + http.block()).write(TWO + http.block())
    ok(project.shim("version"))
    start, applied = http.data, []
    for done in sabotaged(project, number, "run", *APPLY):
        assert http.lock is None and len(http.state["resources"]) in (1, 2)
        applied.append(len(http.state["resources"]) == 2)
        assert done.returncode != 0 or applied[-1]
        http.data = start
    assert applied[:2] == [False] * 2  # up to the answer, an interrupt stops the run
    project.assert_clean()


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_killed_at_any_moment_before_its_answer_it_has_applied_nothing(on, http, version):
    project = on(version).applied(ONE + http.block()).write(TWO + http.block())
    ok(project.shim("version"))
    start, killed = http.data, 0
    for done in sabotaged(project, signal.SIGKILL, "run", *APPLY, SABOTAGE="each write"):
        answered = (project.dir / "answered").exists()
        assert http.lock is None and (answered or http.data == start), done.stdout
        killed += not answered
        http.data = start
        (project.dir / "answered").unlink(missing_ok=True)
    assert killed >= 5


def test_killed_in_mid_apply_terraform_still_stops_gracefully(on, http):
    project = on("1.15.5").write(WAITING + http.block()).init()
    with in_background(project, project.shim_path, *APPLY) as process:
        until((project.dir / "started").exists)
        os.killpg(process.pid, signal.SIGKILL)
    until(lambda: not survivors(project))
    assert http.lock is None and len(http.state["resources"]) == 1
    assert not list(project.tmp.glob("tfshim-*"))


@pytest.mark.parametrize("stored", [False, True])
def test_a_backend_that_fails_in_mid_push(on, http, stored):
    project = on("1.15.5").applied(TWO + http.block())
    ok(project.shim("state", "rm", "null_resource.a"))

    def fail(method):
        if method == "POST":
            http.data = http.body if stored else http.data
            return 400
        return None

    http.hook = fail
    ok(project.tfshim("undo"), 1 - stored)
    assert (len(project.ids()), len(history(project)), http.lock) == (1 + stored, 1 + stored, None)
    http.hook = lambda _: None
    ok(project.tfshim("undo"))


def test_a_full_disk_for_the_backup_or_for_the_state(on):
    big = 'resource "null_resource" "big" {\n  triggers = { v = format("%9000s", "x") }\n}\n'
    project = on("1.15.5").applied(ONE + big)
    ok(project.shim("state", "rm", "null_resource.big"))
    limited = ("sh", "-c", 'ulimit -f "$1"; exec "$0" undo', TFSHIM)
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"  # Python would leave a cut .pyc file behind
    before = project.read()
    for blocks, said in ((0, "cannot keep a backup"), (8, "too large")):
        assert said in ok(project.run(*limited, blocks), 1).stderr
        assert project.read() == before and len(history(project)) == 1
    ok(project.tfshim("undo"))
    project.assert_clean()


def test_a_read_only_disk_for_the_backup(on):
    project = on("1.15.5").applied(TWO)
    ok(project.shim("state", "rm", "null_resource.a"))
    mounting = ("sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', project.home / "tfshim")
    read_only, before = (*unshared(project, "--mount"), *mounting), project.read()
    assert "cannot keep a backup" in ok(project.run(*read_only, TFSHIM, "undo"), 1).stderr
    assert project.read() == before and len(history(project)) == 1
    ok(project.tfshim("undo"))
    project.assert_clean()
    # The user's own command is not the shim's to refuse.
    done = ok(project.run(*read_only, project.shim_path, "state", "rm", "null_resource.b"))
    assert "cannot be undone" in done.stderr and list(project.ids()) == ["null_resource.a"]


@pytest.mark.parametrize("redirection", ["| head -c 1", ">&-", ">&- 2>&- <&-"])
def test_a_closed_stdout_does_not_cut_an_apply_short(on, redirection):
    project = on("0.12.31").write(TWO).init()
    ok(
        project.run(
            "bash",
            "-c",
            f'set -o pipefail; "$0" apply -auto-approve {redirection}',
            project.shim_path,
        )
    )
    project.assert_clean()


def test_ctrl_z_and_fg(on):
    project = on("1.15.5").write(WAITING).init()
    shell = at_terminal(project, "bash", "--norc", "-i")
    shell.sendline("terraform apply -auto-approve")
    until((project.dir / "started").exists)
    shell.sendcontrol("z")
    shell.expect("Stopped")
    terraform = [process for process in survivors(project) if process.name() == "terraform"]
    until(lambda: {process.status() for process in terraform} == {psutil.STATUS_STOPPED}, 10)
    project.write({"go": ""})
    shell.sendline("fg; echo status=$?")
    shell.expect("1 added")
    shell.expect("status=0")
    shell.close()


def test_as_pid_1(on):
    project = on("0.11.14").write(WAITING).init()
    alone = unshared(project, "--pid", "--fork")
    process = in_background(project, *alone, project.shim_path, *APPLY)
    until((project.dir / "started").exists)
    psutil.Process(process.pid).children()[0].terminate()
    try:
        until(lambda: process.poll() is not None)
    finally:  # PID 1 ignores a signal that it has no handler for, and would wait for ever
        project.write({"go": ""})
    assert process.communicate()[0].count("Interrupt received") == 1 and process.returncode == 1
    assert not list(project.dir.glob(".*.lock.info"))
