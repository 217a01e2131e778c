"""Each row that acts, on a real release: the bare binary shows the fault, and the shim speaks."""

import re
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from integration import binaries
from tests.builders import binary_of
from tests.sandbox import ok
from tfshim.faults import table

CASES = tomllib.loads(Path(__file__).with_name("known_faults.toml").read_text("utf-8"))
AT_HAND = (*binaries.RELEASES, *binaries.extra_releases())


@pytest.fixture(autouse=True)
def end_the_providers_that_a_crash_leaves(tmp_path):
    yield
    for process in psutil.process_iter(["cwd", "name"]):
        folder, name = (process.info[key] or "" for key in ("cwd", "name"))
        if name.startswith("terraform-provi") and Path(folder).is_relative_to(tmp_path):
            with suppress(psutil.Error):
                process.kill()


def last_steps(project, case):
    """Take the earlier steps, and return a function that takes the last ones from that point."""
    at = -case.get("last_steps", 1)
    earlier, last = case["steps"][:at], case["steps"][at:]

    def take(step, run):
        project.write(step.get("files", {}))
        return run(*step["run"], stdin=step.get("stdin"), **step.get("env", {}))

    for step in earlier:
        take(step, project.bare)
    start = shutil.copytree(project.dir, project.root / "start", symlinks=True)

    def again(run):
        shutil.rmtree(project.dir)
        shutil.copytree(start, project.dir, symlinks=True)
        return [take(step, run) for step in last]

    return again


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["fails_on"] in AT_HAND])
def test_on_a_release_that_has_it(on, name):
    case, fix = CASES[name], table.FIXES[name]
    project = on(case["fails_on"])
    project.env["TFSHIM_GUARD"] = "off"
    take = last_steps(project, case)
    bare = take(project.bare)[-1]
    assert re.search(case["shows"], bare.stdout + bare.stderr)
    if fix.commands:
        done = take(project.shim)[0]
        assert re.search(rf"\[{name}\]|\[fault-ahead\].*{re.escape(fix.summary)}", done.stderr)
        if "[fault-ahead]" not in done.stderr and fix.refuse:
            ok(done, 77)


@pytest.mark.parametrize("name", [name for name in CASES if "fixed_on" in CASES[name]])
def test_a_release_without_it_is_outside_the_range(name):
    assert not table.FIXES[name].covers(binary_of(CASES[name]["fixed_on"]))


@pytest.mark.parametrize(("version", "bare"), [("1.13.5", 2), ("1.15.5", 0)])
def test_a_new_dependency_is_no_drift_and_a_new_output_is(on, version, bare):
    config = 'resource "terraform_data" "a" {{}}\nresource "terraform_data" "b" {{\n{}\n}}\n'.format
    project = on(version).applied(config("")).write(config("depends_on = [terraform_data.a]"))
    checking = ("plan", "-refresh-only", "-detailed-exitcode")
    ok(project.bare(*checking), bare)
    assert ("[refresh-only-reports-false-drift]" in ok(project.shim(*checking)).stderr) == bool(
        bare
    )
    ok(project.write({"more.tf": 'output "o" { value = 1 }'}).shim(*checking), 2)


def test_the_way_round_a_deposed_object_that_is_gone(on):
    project = on("1.15.5")
    said = last_steps(project, CASES["gone-deposed-condition-crash"])(project.shim)[0].stderr
    assert "Run `apply -refresh-only` once" in said
    ok(project.shim("apply", "-refresh-only", "-auto-approve"))
    assert ok(project.shim("apply", "-auto-approve")).stderr == ""


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("removed-provisioner-skipped-in-module", "-refresh-only"),
        ("removed-provisioner-skipped-in-module", "-target=terraform_data.elsewhere"),
        ("child-module-import-ignored", "-target=terraform_data.elsewhere"),
    ],
)
def test_a_run_that_the_fault_cannot_touch_is_left_alone(on, name, flag):
    project = on(CASES[name]["fails_on"])
    take = last_steps(project, CASES[name])
    (done,) = take(lambda *_, **__: project.shim("apply", "-auto-approve", flag))
    assert name not in ok(done).stderr


def test_an_import_for_no_instance_is_left_alone(on):
    config = """resource "terraform_data" "a" {}
import {
  for_each = toset([])
  to       = terraform_data.a
  id       = each.value
}"""
    assert ok(on(binaries.TOFU).write(config).shim("apply", "-auto-approve")).stderr == ""
