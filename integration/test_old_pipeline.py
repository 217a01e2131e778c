"""A CI job from 2018, run with its own Terraform and, through the shim, with today's."""

import shutil
from pathlib import Path

import pytest

from integration.binaries import TOFU
from integration.project import Project
from tests.sandbox import notes, ok

VARIABLE = 'variable "v" {\n  default = 1\n}\n'
STEPS = [
    "init -get-plugins=false -verify-plugins=false .",
    "init -lock=true .",
    "env list",
    "validate -check-variables=false .",
    "plan -module-depth=-1 .",
    "plan -var build_id=7 .",
    "plan -out=p .",
    "apply p",
    "taint -module=app null_resource.web.1",
    "taint -module=app null_resource.one",
    *(f"output {flag}{name}" for flag in ("", "-json ") for name in ("name", "tags", "enabled")),
    "output multi",
    "output secret",
    "output missing",
    "state rm null_resource.gone",
    "destroy -force .",
    "output name",
]


def run_job(project, run, dialect, steps=STEPS):
    shutil.copytree(Path(__file__).with_name("pipeline") / dialect, project.dir, dirs_exist_ok=True)
    project.write({".tfshim.toml": 'written_for = "0.11"'})
    done = [(step, run(*step.split())) for step in steps]
    return [(s, d.returncode, d.stdout if s.startswith("output") else "") for s, d in done]


@pytest.fixture(scope="module")
def in_2018(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("old"), "0.11.14")
    done = run_job(project, project.bare, "0.11")
    assert [step for step, status, _ in done if status] == ["output missing", "output name"]
    return done


@pytest.mark.parametrize("version", ["1.15.5", TOFU])
def test_every_step_ends_as_it_did(on, in_2018, version):
    project = on(version)
    assert run_job(project, project.bare, "0.12", STEPS[:1]) == [(STEPS[0], 1, "")]
    assert run_job(project, project.shim, "0.12") == in_2018


def test_outputs_are_as_0_13_printed_them_only_for_its_scripts(on):
    config = 'output "s" {\n  value = "a\\nb"\n}\n'
    config += 'output "m" {\n  value = { k = [1.5, "é\\"", true, [], { n = 12 }] }\n}\n'
    old, new = on("0.13.7").applied(config), on("1.15.5").applied(config)
    for args in (["s"], ["m"], ["-json", "s"]):
        expected = ok(old.bare("output", *args)).stdout
        assert new.shim("output", *args, TFSHIM_WRITTEN_FOR="0.13").stdout == expected
        assert new.shim("output", *args).stdout == new.bare("output", *args).stdout


@pytest.mark.parametrize("line", ["plan -var typo=1", "state rm null_resource.gone"])
def test_the_mistakes_of_todays_scripts_still_fail(on, line):
    project = on("1.15.5").applied('output "o" {\n  value = 1\n}\n')
    assert notes(ok(project.shim(*line.split()), 1)) == []


@pytest.mark.parametrize(
    ("line", "advice"),
    [("plan infra", "configuration of its own"), ("import -provider=a.b a.b c", "provider =")],
)
def test_what_has_no_equivalent_is_refused(on, line, advice):
    project = on("1.3.9").write({"main.tf": VARIABLE, "infra/main.tf": ""})
    assert advice in ok(project.shim(*line.split()), 77).stderr


def test_validate_with_a_variable(on):
    project = on("1.3.9").write(VARIABLE)
    ok(project.bare("validate", "-var", "v=2"), 1)
    ok(project.shim("validate", "-var", "v=2"))


def test_a_plan_of_a_plan_shows_it(on):
    project = on("1.3.9").applied(VARIABLE)
    ok(project.bare("plan", "-out=p"))
    assert ok(project.shim("plan", "p")).stdout == project.bare("show", "p").stdout


def test_a_renamed_flag_keeps_its_value(on):
    argv = on("1.3.9").explain("destroy", "-force=false")["argv"]
    assert argv == ["destroy", "-auto-approve=false"]


@pytest.mark.parametrize(
    ("version", "line"),
    [
        ("1.15.5", "validate -var v=2"),
        ("1.15.5", "init -lock=true"),
        ("1.15.5", "state push -force s"),
        ("0.13.7", "destroy -force ."),
        ("0.11.14", "taint -module=a b.c.1"),
    ],
)
def test_flags_that_work_are_kept(on, version, line):
    assert on(version).write(VARIABLE).explain(*line.split())["argv"] == line.split()


def test_backup_flag_on_a_remote_backend(on, http):
    project = on("1.15.5").applied('resource "null_resource" "a" {}\n' + http.block())
    args = ("state", "mv", "-backup=b", "null_resource.a", "null_resource.b")
    ok(project.bare(*args), 1)
    ok(project.shim(*args))
