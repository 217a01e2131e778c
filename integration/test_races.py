import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from integration import writer
from integration.servers import connect
from integration.terminal import until
from tests.sandbox import ok
from tfshim.invocation.parse import Invocation
from tfshim.state import localfile

ONE = 'resource "null_resource" "a" {}\n'
WAIT = "-lock-timeout=120s"


def write(project, name, *flags):
    return project.run(sys.executable, writer.__file__, name, *flags)


def outputs(state):
    return set(state["outputs"] if "outputs" in state else state["modules"][0]["outputs"])


def race(project):
    project.applied('resource "null_resource" "a" {\n  count = 3\n}\n')

    def bare():
        for index in range(3):
            move = ("state", "mv", WAIT, f"null_resource.a[{index}]", f"null_resource.b[{index}]")
            # Terraform stops waiting when a lock goes before it has learnt whose it was.
            tries = (project.bare(*move) for _ in range(20))
            ok(next((d for d in tries if "lock" not in d.stderr), None) or project.bare(*move))

    with ThreadPoolExecutor(9) as pool:
        rival = pool.submit(bare)
        runs = {f"w{n}": pool.submit(write, project, f"w{n}", WAIT) for n in range(8)}
    rival.result()
    done = {name for name, run in runs.items() if run.result().returncode == 0}
    for name in runs.keys() - done:
        assert "other writers" in runs[name].result().stderr
    assert outputs(project.pull()) == done and len(done) >= 4
    assert sorted(project.ids()) == [f"null_resource.b[{index}]" for index in range(3)]


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_eight_shims_and_a_bare_terraform_lose_no_update(on, backend, version):
    race(connect(on(version), backend))


def test_the_same_on_a_local_file(on):
    race(on("1.15.5"))


@pytest.mark.parametrize("version", ["0.11.14", "1.15.5"])
def test_terraform_waits_for_the_shims_lock_on_a_local_file(on, version):
    project = on(version).applied(ONE)
    log, line = project.tmp / "log", f'"$0" plan {WAIT} > "$1"'
    with ThreadPoolExecutor(1) as pool:
        with localfile.locked(str(project.dir / "terraform.tfstate"), Invocation()):
            assert "tfshim" in ok(project.bare("plan"), 1).stderr
            waiting = pool.submit(project.run, "sh", "-c", line, project.bare_path, log)
            until(lambda: waiting.done() or (log.exists() and "Acquiring" in log.read_text()))
        ok(waiting.result())
    assert not list(project.dir.glob(".*.lock.info"))


def rival_before(http, method, number, change):
    """Another writer commits just before the shim's nth request of this kind."""
    start = len(http.requests)

    def hook(asked):
        if asked == method and http.requests[start:].count(method) == number:
            new = change(http.state)
            if isinstance(new, bytes):
                http.data = new
            else:
                http.state = new | {"serial": http.state["serial"] + 1}

    http.hook = hook


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
@pytest.mark.parametrize("locking", [True, False])
def test_a_writer_that_commits_between_pull_and_push(on, http, version, locking):
    project = on(version).applied(ONE + http.block(locking))
    asked = len(http.requests)
    ok(project.bare("state", "pull"))
    pull = len(http.requests) - asked
    start = http.data
    ok(write(project, "rival"))
    theirs = http.data
    for read in (pull + 1, 2 * pull + 1):  # before the second look, then before the push's own
        http.data = start
        rival_before(http, "GET", read, lambda _: theirs)
        ok(write(project, "ours"))
        assert outputs(http.state) == {"ours", "rival"}


def test_a_state_that_was_just_emptied_is_not_resurrected(on, http):
    project = on("1.15.5").applied(ONE + http.block())
    asked = len(http.requests)
    ok(project.bare("state", "pull"))
    rival_before(
        http, "GET", len(http.requests) - asked + 1, lambda state: state | {"resources": []}
    )
    ok(write(project, "ours"))
    assert (http.state["resources"], outputs(http.state)) == ([], {"ours"})


def test_a_destroy_that_holds_the_lock_is_not_undone_by_the_push_that_waits(on, http):
    project = on("1.15.5").applied(ONE + http.block())
    http.lock = b'{"ID": "theirs"}'

    def finish_the_destroy(method):
        if method == "LOCK":
            http.state = http.state | {"resources": [], "serial": http.state["serial"] + 5}
            threading.Timer(0.2, setattr, (http, "lock", None)).start()
            http.hook = lambda _: None

    http.hook = finish_the_destroy
    ok(write(project, "ours", WAIT))
    assert (http.state["resources"], outputs(http.state)) == ([], {"ours"})


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5"])
def test_a_held_lock(on, http, version):
    project = on(version).applied(ONE + http.block())
    before, held = http.data, b'{"ID": "theirs"}'
    http.lock = held
    assert "lock" in ok(write(project, "ours"), 1).stderr
    assert (http.data, http.lock, project.backups()) == (before, held, [])

    def release_after_one_refusal(method):
        if method == "LOCK":
            threading.Timer(0.2, setattr, (http, "lock", None)).start()
            http.hook = lambda _: None

    http.hook = release_after_one_refusal
    ok(write(project, "ours", WAIT))
    assert outputs(http.state) == {"ours"}


def test_undo_never_takes_a_rivals_write_with_it(on, http):
    project = on("1.15.5").applied(ONE + ONE.replace('"a"', '"b"') + http.block())

    def taint_b(state):
        state["resources"][1]["instances"][0]["status"] = "tainted"
        return state

    rival_before(http, "LOCK", 1, taint_b)
    ok(project.shim("state", "rm", "null_resource.a"))
    assert "another writer" in ok(project.tfshim("undo"), 1).stderr
    assert not json.loads(project.tfshim("history", "--json").stdout)[0]["undoable"]
