import signal
import sys

import pytest

from tests.builders import call_of
from tests.sandbox import executable, notes, ok
from tfshim import pipeline
from tfshim.errors import ShimError
from tfshim.fixes import Fix
from tfshim.invocation import words
from tfshim.output.result import Result

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize("command", ["fmt", "plan"])
@pytest.mark.parametrize("status", [0, 1, 2, 3])
def test_output_and_status_pass_through(box, command, status):
    answer = {"stdout": "é\r\n\x1b[0m", "stderr": "e\n", "exit": status}
    done = box.standin("0.12.31", {command: answer}).shim(command, "a b", "", '"&^%PATH%\\')
    assert (done.returncode, done.stdout, done.stderr) == (status, answer["stdout"], "e\n")
    assert box.calls()[0]["argv"] == [command, "a b", "", '"&^%PATH%\\']


@pytest.mark.parametrize("args", [["fmt"], ["plan"], ["output", "x"]])
def test_variables_keep_the_case_of_their_names(box, args):
    box.standin("1.15.5").shim(*args, TF_VAR_lower="1", TFSHIM_WRITTEN_FOR="0.11")
    for call in box.calls():
        assert [name for name in call["env"] if name.startswith("TF_VAR")] == ["TF_VAR_lower"]


@pytest.mark.parametrize("name", ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"])
@pytest.mark.parametrize("secret", ["""-var "a=it's" """, """-var="a=it's" -auto-approve"""])
def test_what_came_from_the_environment_never_shows_among_the_arguments(box, name, secret):
    box.standin("1.15.5", {"plan": {"stdout": "No changes. \n"}})
    ok(box.shim("apply", "-var=b=2", **{name: secret}))
    for call in box.calls():
        added = words.from_environment(call["argv"][0], call["env"])
        assert "a=it's" in " ".join(added) and "it's" not in " ".join(call["argv"])
        assert "-var=b=2" in call["argv"]
    assert [call["argv"][0] for call in box.calls()] == ["plan", "apply"]


def test_nor_does_a_backend_setting_in_the_shims_own_init(box):
    box.write({"terraform.tfstate": "{}", "a.tf": 'terraform {\n backend "http" {}\n}\n'}).standin(
        "1.15.5"
    )
    ok(box.shim("init", TF_CLI_ARGS_init="-force-copy -backend-config=password=hunter2"), 77)
    (call,) = box.calls()
    assert "hunter2" not in " ".join(call["argv"]) and "hunter2" in call["env"]["TF_CLI_ARGS_init"]


def test_a_flag_that_one_fix_took_from_the_environment_stays_out(box):
    box.standin("1.15.5").shim("plan", "-out=a", ".b", TF_CLI_ARGS_plan="-module-depth=1")
    (call,) = box.calls()
    assert call["argv"] == ["plan", "-out=a.b"] and "TF_CLI_ARGS_plan" not in call["env"]


def test_no_binary(box):
    (note,) = notes(ok(box.shim("plan"), 127))
    assert "TFSHIM_TERRAFORM" in note
    assert len(notes(ok(box.shim("plan", TFSHIM_TERRAFORM=box.shim_path), 127))) == 1


def test_an_unknown_version_passes_through(box):
    assert ok(box.standin("nightly").shim("state", "show", "a.b[c]")).stderr == ""
    assert box.calls()[0]["argv"] == ["state", "show", "a.b[c]"]


@pytest.mark.parametrize("heading", ["  # t.a will be destroyed", "  - t.a"])
def test_but_its_apply_is_guarded(box, heading):
    box.standin("nightly", {"plan": {"stdout": f"{heading}\nPlan: 1 to destroy.\n"}})
    assert "t.a" in ok(box.shim("apply", "-auto-approve"), 77).stderr
    assert [call["argv"][0] for call in box.calls()] == ["plan"]


def test_a_corrupt_cache_heals(box):
    ok(box.standin("1.15.5").shim("fmt"))
    for damage in (lambda data: data[:-9] + b"\0" * 9, lambda data: b"", lambda data: b"junk" * 9):
        for entry in (box.home / "tfshim" / "cache" / "answers").iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert ok(box.shim("fmt")).stderr == ""


def test_no_usable_home(box):
    box.write({"file": ""}).standin("1.15.5")
    assert ok(box.shim("plan", TFSHIM_HOME=str(box.dir / "file"))).stderr == ""


def test_a_corrupt_state_is_reported_once_and_left(box):
    box.write({"terraform.tfstate": '{"version": 4, "reso'}).standin("0.12.19")
    (note,) = notes(box.shim("destroy"))
    assert "not valid Terraform state" in note and box.backups() == []
    assert box.read() == b'{"version": 4, "reso'


@posix
def test_a_version_manager_is_asked_in_each_directory_each_time(box):
    executable(box.bin / "terraform", '#!/bin/sh\necho "Terraform v$(cat chosen)"\n')
    for version in ("0.12.19", "1.15.5"):
        assert box.write({"chosen": version}).explain("apply")["version"] == version


@posix
def test_a_version_manager_that_picks_a_release_with_no_chdir(box):
    script = '#!/bin/sh\n[ "$1" = version ] && echo "Terraform v$(cat chosen)"\n'
    executable(box.bin / "terraform", script)
    done = box.write({"old/chosen": "0.12.31"}).tfshim("doctor", "old")
    assert "terraform 0.12.31" in done.stdout


@posix
@pytest.mark.parametrize("args", [["fmt"], ["state", "show", "a.b[c]"]])
def test_a_wrapper_that_calls_back_is_passed_once(box, args):
    executable(box.root / "manager" / "terraform", '#!/bin/sh\nexec terraform "$@"\n')
    path = f"{box.shims}:{box.root / 'manager'}"
    ok(box.shim(*args, PATH=path), 127)
    done = ok(box.standin("1.15.5").shim(*args, PATH=f"{path}:{box.bin}"))
    assert (len(box.calls()), len(notes(done))) == (1, len(args) // 3)


@posix
def test_a_wrapper_that_never_ends_is_stopped(box):
    executable(box.bin / "terraform", '#!/bin/sh\nexec terraform "$@" x\n')
    assert "keeps calling" in ok(box.shim("fmt"), 1).stderr


@pytest.fixture
def interruptible():
    """A test run that a script puts in the background inherits SIGINT as ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@linux
@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("command", ["fmt", "plan"])
@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "C"}, {"LC_CTYPE": "C.UTF-8"}])
def test_python_leaks_nothing_into_the_child(box, command, locale):
    report = (
        'echo "Terraform v1.15.5"; grep SigIgn /proc/$$/status; env | grep -v TRAIL | grep . | sort'
    )
    executable(box.bin / "terraform", f"#!/bin/sh\n{report}\n")
    del box.env["LANG"]
    for _ in ("worked out", "cached"):
        assert box.shim(command, **locale).stdout == box.bare(command, **locale).stdout


@linux
@pytest.mark.parametrize(("command", "kept"), [("fmt", {"SIGHUP", "SIGINT"}), ("plan", {"SIGHUP"})])
def test_ignored_signals_stay_so_but_for_the_one_that_stops_a_supervised_run(box, command, kept):
    report = 'echo "Terraform v1.15.5"; grep SigIgn /proc/$$/status'
    executable(box.bin / "terraform", f"#!/bin/sh\n{report}\n")
    for _ in ("worked out", "cached"):
        done = ok(box.run("sh", "-c", 'trap "" HUP INT; exec "$@"', "sh", box.shim_path, command))
        mask = int(done.stdout.split()[-1], 16)
        assert {s.name for s in (signal.SIGHUP, signal.SIGINT) if mask >> (s - 1) & 1} == kept


@posix
def test_death_by_signal_is_passed_on(box):
    executable(box.bin / "terraform", '#!/bin/sh\necho "Terraform v1.15.5"; kill -USR1 $$\n')
    assert box.shim("plan").returncode == box.bare("plan").returncode < 0


BLANK = Fix("x", "", "", {}, {})


def crash(*_):
    raise ValueError("hunter2")


@pytest.mark.parametrize("wrap", [crash, lambda call, run: crash(run(call))])
def test_a_fix_that_crashes_costs_one_line_and_one_run(wrap):
    runs = []
    fix = BLANK._replace(wrap=wrap)
    result = pipeline.wrapped(fix, lambda c: runs.append(c) or Result(2), call_of("1.15.5", "plan"))
    assert (result.status, len(runs)) == (2, 1)
    said = b"".join(data for _, data in result.pending).decode()
    assert "ValueError" in said and "hunter2" not in said


def test_a_guard_that_fails_inside_a_fix_stops_everything():
    def guard(call):
        raise ShimError("stop")

    fix = BLANK._replace(wrap=lambda call, run: run(call))
    with pytest.raises(ShimError):
        pipeline.wrapped(fix, guard, call_of("1.15.5", "apply"))
