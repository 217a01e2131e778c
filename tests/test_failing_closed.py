"""When the part that could say no is broken, Terraform does not run."""

import sys

import pytest

from tests.builders import call_of, state_of
from tests.sandbox import ASK, ok
from tfshim import pipeline, route
from tfshim.errors import Refusal
from tfshim.fixes import Fix
from tfshim.output.result import Result

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /proc")
BLANK = Fix("x", "", "", {}, {})
HARMFUL = "echo '  # t.a will be destroyed'; echo 'Plan: 0 to add, 0 to change, 1 to destroy.'"
START = """import os, sys
from unittest import mock
from tfshim import catalogue, launch
from tfshim.fixes import state_stamp
from tfshim.guard import step
os.dup2(1, 2)  # the sandbox takes a bug that is reported on stderr for a failed test
def crash(*_): raise ValueError
mock.patch.object({}).start()
launch.shim("terraform", sys.argv[1:])
"""


def broken(box, damage, *args):
    """Run the shim with one attribute replaced. `damage` has the module, the name and the value."""
    return box.run(sys.executable, "-c", START.format(damage), *args)


@pytest.mark.parametrize("stage", ["when", "refuse"])
def test_a_refusing_fix_that_crashes_stops_the_run(box, stage):
    damage = f"state_stamp, 'FIX', state_stamp.FIX._replace({stage}=crash)"
    done = broken(box.standin("1.15.5"), damage, "taint", "t.a")
    assert "a bug in tfshim" in ok(done, 1).stdout and box.calls() == []


@pytest.mark.parametrize("stage", ["applies", "run"])
def test_a_guard_that_crashes_stops_the_run(box, stage):
    done = broken(box.standin("1.15.5"), f"step, '{stage}', crash", "apply", "-auto-approve")
    assert "a bug in tfshim" in ok(done, 1).stdout and box.calls() == []


def test_a_fix_that_cannot_be_loaded_stops_an_apply(box):
    damage = "catalogue, 'FILES', (*catalogue.FILES, 'missing')"
    done = broken(box.standin("1.15.5"), damage, "apply", "-auto-approve")
    assert "ModuleNotFoundError" in ok(done, 1).stdout and box.calls() == []


@linux
def test_with_an_empty_catalogue_an_apply_is_still_guarded(box):
    box.compiled("1.15.5", apply=f"{HARMFUL}; {ASK}; touch applied")
    for _ in ("worked out", "cached"):
        ok(broken(box, "catalogue, 'ids', list", "apply", "-auto-approve"), 77)
    assert not (box.dir / "applied").exists()


def test_a_misspelt_setting_stops_an_apply(box):
    box.standin("1.15.5").write({".tfshim.toml": 'protcet = ["t.a"]\n'})
    assert "protcet" in ok(box.shim("destroy", "-auto-approve"), 1).stderr
    assert box.calls() == []


def test_a_refusal_is_not_taken_for_a_fix_that_failed():
    def refuse(*_):
        raise Refusal("x", "no")

    with pytest.raises(Refusal):
        pipeline.wrapped(BLANK._replace(wrap=refuse), lambda _: Result(0), call_of("1.15.5"))
    with pytest.raises(Refusal):
        route.optional(BLANK, refuse)


def test_a_step_that_failed_inside_a_fix_is_not_run_again():
    runs = []

    def step(call):
        runs.append(call)
        raise ValueError

    with pytest.raises(ValueError):
        pipeline.wrapped(BLANK._replace(wrap=lambda call, run: run(call)), step, call_of("1.15.5"))
    assert len(runs) == 1


def test_the_users_own_edit_gets_a_backup(box):
    before = box.write({"terraform.tfstate": state_of("t.a", writer="1.15.5")}).read()
    after = '{"version": 4, "terraform_version": "1.15.5", "serial": 4, "lineage": "lineage-1"}'
    box.standin("1.15.5", {"state rm": {"write": {"terraform.tfstate": after}}})
    ok(box.shim("state", "rm", "t.a"))
    assert [backup.read_bytes() for backup in box.backups()] == [before]
