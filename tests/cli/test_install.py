import os
import shutil
import sys

import pytest

from tests.sandbox import executable, ok
from tfshim import installer
from tfshim.cli import COMMANDS
from tfshim.decision import decide
from tfshim.releases.search import is_shim, program_name, set_aside
from tfshim.settings import Settings

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")


def test_install_twice_use_and_uninstall(box):
    box.standin("1.15.5", {"fmt": {"exit": 3}})
    folder = box.home / "tfshim" / "bin"
    for _ in range(2):
        assert "guard is on" in ok(box.tfshim("install")).stdout
    assert sorted(os.listdir(folder)) == [program_name("terraform"), program_name("tofu")]
    ok(box.run(folder / program_name("terraform"), "fmt"), 3)
    ok(box.tfshim("run", "fmt"), 3)
    ok(box.tfshim("install", "--dir", "mine"))
    ok(box.tfshim("uninstall"))
    assert os.listdir(folder) == os.listdir(box.dir / "mine") == []


def test_other_peoples_files_are_never_touched(box):
    before = sorted(os.listdir(box.standin("1.15.5").bin))
    assert "not tfshim's" in ok(box.tfshim("install", "--dir", box.bin), 1).stderr
    ok(box.tfshim("uninstall", "--dir", box.bin))
    assert sorted(os.listdir(box.bin)) == before and not is_shim(box.bare_path)


def test_replace_serves_an_absolute_path_and_is_reversible(box):
    path = box.root / "opt" / program_name("terraform")
    original = box.standin("0.12.31", path=path) and path.read_bytes()
    for _ in range(2):
        ok(box.tfshim("install", "--replace", path))
        assert "address-quotes" in ok(box.run(path, "state", "show", "a.b[c]")).stderr
    assert box.explain("fmt", TFSHIM_TERRAFORM=str(path))["binary"] == set_aside(str(path))
    for _ in range(2):
        ok(box.tfshim("uninstall", "--replace", path))
        assert path.read_bytes() == original and not os.path.exists(set_aside(str(path)))


@pytest.mark.parametrize("name", ["terraform", "terraform1.3.9"])
def test_a_replaced_binary_runs_whatever_is_pinned(box, name):
    path = box.root / "opt" / program_name(name)
    box.standin("1.15.5").standin("1.3.9", path=path).write({".terraform-version": "1.15.5"})
    ok(box.tfshim("install", "--replace", path))
    for _ in ("worked out", "cached"):
        assert "1.3.9" in ok(box.run(path, "version", TFENV_TERRAFORM_VERSION="1.15.5")).stdout
    assert "1.15.5" in ok(box.shim("version")).stdout


def test_tfshims_own_commands_use_the_replaced_binary_that_is_on_path(box):
    other = box.home / ".tfenv/versions/1.15.5" / program_name("terraform")
    box.standin("1.3.9").standin("1.15.5", path=other)
    ok(box.tfshim("install", "--replace", box.bare_path))
    path = os.pathsep.join([str(box.bin), os.defpath])
    assert "binary that it replaced" in ok(box.tfshim("pin", "1.15.5", PATH=path)).stderr
    assert box.explain("plan", PATH=path)["version"] == "1.3.9"


@pytest.mark.parametrize("step", ["link", "replace"])
def test_the_real_binary_survives_a_kill_during_replace(here, monkeypatch, step):
    path = here.standin("0.12.31").bare_path
    original, settings = here.read(path), Settings(home=str(here.home))

    def killed(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, step, killed)
        installer.replace(path, settings)
    assert here.read(path) == original
    installer.replace(path, settings)
    installer.uninstall(path)
    assert here.read(path) == original


@posix
def test_the_path_line_survives_any_directory_name(box):
    odd = box.root / "it's $(a) dir"
    line = ok(box.tfshim("env", "bash", "--dir", odd)).stdout
    assert box.run("sh", "-c", line + 'echo "$PATH"').stdout.startswith(f"{odd}:")


@posix
def test_an_interpreter_with_a_space_in_its_path(here, monkeypatch):
    python = here.root / "my $python" / "python"
    executable(python, f'#!/bin/sh\nexec {shutil.which(sys.executable)} "$@"\n')
    here.standin("1.15.5", {"fmt": {"exit": 3}})
    monkeypatch.setattr(sys, "executable", str(python))
    installer.install([here.shim_path], Settings(home=str(here.home)))
    ok(here.shim("fmt"), 3)


@posix
def test_a_user_with_no_home_gets_none_in_the_working_directory(here, monkeypatch):
    here.standin("1.15.5")
    for name in ("HOME", "TFSHIM_HOME"):
        monkeypatch.delenv(name)
    monkeypatch.setattr("pwd.getpwuid", lambda uid: {}[uid])
    decision = decide("terraform", ["plan"])
    assert decision.binary.version == "1.15.5" and os.path.isabs(decision.history)
    assert os.listdir(here.dir) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(box, command):
    assert "tfshim" in ok(box.tfshim(command, "--help")).stdout.partition("Example:")[2]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("tfshim u|", "undo uninstall upgrade"),
        ("  tfshim  mo|ves --apply", "moves"),
        ("tfshim moves --apply --to|", "--to --to-args --tofu"),
        ("tfshim fixes dot-|", "dot-split"),
        ("tfshim env |", "bash fish pwsh zsh"),
        ("tfshim moves --from |", ""),
        ("tfshim moves -- -|", ""),
        ("tfshim run -|", ""),
        ("tfshim nothing -|", ""),
    ],
)
def test_the_tab_key(box, line, offered):
    asked = {"COMP_LINE": line.replace("|", ""), "COMP_POINT": str(line.index("|"))}
    done = ok(box.tfshim("tfshim", **asked))
    assert (done.stdout.split(), done.stderr) == (offered.split(), "")


@pytest.mark.parametrize("line", ["upgrade 1.15.5 -var-file=secret", "moves -var-file secret"])
def test_a_flag_of_terraforms_in_the_wrong_place(box, line):
    said = ok(box.tfshim(*line.split()), 1).stderr
    assert "-var-file is not one of tfshim's flags" in said and "secret" not in said


@pytest.mark.parametrize("args", [["instal"], ["install", "--bad"], ["env", "x"], ["fixes", "x"]])
def test_mistakes_get_one_line(box, args):
    done = ok(box.tfshim(*args), 1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
