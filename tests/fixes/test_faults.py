"""The rows of known faults. Real releases bring them about in integration/test_known_faults.py."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from tests.builders import state_of
from tests.fixes.helpers import NEW, RECORD, SCHEMA, STATE, TOFU, plan_of, ran
from tfshim import catalogue
from tfshim.configuration.features import Features
from tfshim.errors import Refusal
from tfshim.faults import table

ROWS = {row.id: row for rows in table.ROWS.values() for row in rows}
ERRORS = tomllib.loads(Path(__file__).with_name("fault_errors.toml").read_text("utf-8"))
KINDS = "block argument function resource data backend provisioner file state flag env os".split()  # noqa: SIM905


def test_the_rows_are_well_formed():
    assert len(ROWS) == sum(map(len, table.ROWS.values()))
    assert len(catalogue.ids()) == len(set(catalogue.ids()))
    for row in ROWS.values():
        spans = filter(None, (row.terraform, row.tofu))
        assert [SpecifierSet(part) for span in spans for part in span.split(" or ")], row.id
        assert {f.partition(":")[0] for need in row.needs for f in need.split("|")} <= {*KINDS}, (
            row.id
        )


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_is_known_again(name):
    assert re.search(ROWS[name].error, ERRORS[name])


@pytest.mark.parametrize(
    "error",
    [
        "panic: runtime error: invalid memory address or nil pointer dereference main.main()",
        "panic: value is marked, so must be unmarked first",
        "Error: Invalid count argument",
        "Error: Cycle: t.a, t.b",
        "Error: Provider produced inconsistent final plan",
        'Error: Unsupported attribute This object has no argument named "x".',
    ],
)
def test_no_row_claims_a_common_error(error):
    assert [row.id for row in ROWS.values() if row.error and re.search(row.error, error)] == []


CONFIG = """terraform {
  backend "s3" {}
}
resource "aws_thing" "a" {
  name = lower("block:moved")
  lifecycle {
    create_before_destroy = false
    precondition {}
  }
}
module "m" { source = "./m" }
# import {}
"""


@pytest.mark.parametrize(
    ("feature", "used"),
    [
        *(
            (f, True)
            for f in ("block:lifecycle/precondition", "block:check", "argument:resource/name")
        ),
        *((f, True) for f in ("function:lower", "resource:aws_thing", "backend:s3", "flag:-json")),
        *((f, True) for f in ("file:*.tftest.hcl", "file:tests/*.hcl", "block:moved|block:module")),
        *((f, False) for f in ("block:moved", "block:import", "block:resource/precondition")),
        *(
            (f, False)
            for f in ("argument:create_before_destroy", "backend:local", "file:tests/*.tf")
        ),
    ],
)
def test_features(case, feature, used):
    files = {
        "main.tf": CONFIG.encode("utf-16"),
        "m/m.tf": 'check "c" {}\r\n',
        "tests/a.tftest.hcl": "",
    }
    assert Features(case(NEW, "plan -json", files).call).meet([feature]) is used


CALL = 'module "m" {\n  source = "./m"\n}\n'
COUNTED = CALL.replace("}", "  count = 2\n}")
IMPORT = 'import {\n  to = %s\n  id = "x"\n}\n'
REMOVED = 'removed {\n  from = %s\n  provisioner "local-exec" {}\n}\n'
TRIGGER = (
    'resource "t" "b" {\n  lifecycle {\n    replace_triggered_by = [t.a[each.key].%s]\n  }\n}\n'
)
LENGTH = COUNTED + 'output "o" {\n  value = length(module.m)\n}\n'
YAML = 'locals {\n  a = yamldecode(file("a.yaml"))\n}\n'
IGNORING = 'resource "t" "a" {\n  lifecycle {\n    ignore_changes = all\n  }\n}\n'
MOVED = CALL + "moved {\n  from = module.old\n  to = module.m\n}\n"
ENCRYPTION = "terraform {\nencryption {\nstate {\nenforced = true\nmethod = method.%s.a\n}\n}\n}\n"
CLOUD = {"main.tf": "terraform {\n  cloud {}\n}\n", RECORD: {"backend": {"type": "cloud"}}}


def holding(*addresses):
    return {STATE: state_of(*addresses, writer="1.0.0")}


# The release, the command line, files that trigger it, and the changes that make them look-alikes.
TRIGGERS = {
    "child-module-import-ignored": (
        *(NEW, "apply", {"main.tf": CALL, "m/m.tf": IMPORT % "t.a"}),
        [holding("module.m.t.a"), {"main.tf": CALL + IMPORT % "module.m.t.a", "m/m.tf": ""}],
    ),
    "import-to-missing-module-ignored": (
        *("1.5.7", "apply", {"main.tf": CALL + IMPORT % "module.n.t.a", "m/m.tf": ""}),
        [{"main.tf": CALL + IMPORT % "module.m.t.a"}, holding("module.n.t.a")],
    ),
    "destroy-imports-then-destroys": (
        *("1.5.7", "destroy", {"main.tf": IMPORT % "t.a"} | holding("t.b")),
        [holding("t.a", "t.b"), holding()],
    ),
    "removed-provisioner-skipped-from-root": (
        *(
            "1.9.1",
            "apply",
            {"main.tf": CALL + REMOVED % "module.m.t.a"} | holding("module.m.t.a[0]"),
        ),
        [holding("module.m.t.ab")],
    ),
    "removed-provisioner-skipped-in-module": (
        *(NEW, "apply", {"main.tf": CALL, "m/m.tf": REMOVED % "t.a"} | holding("module.m.t.a")),
        [holding("t.a"), {"main.tf": CALL + REMOVED % "module.m.t.a", "m/m.tf": ""}],
    ),
    "moved-skips-nested-modules": (
        *("1.1.2", "apply", {"main.tf": MOVED} | holding("module.old.module.inner.t.a")),
        [holding("module.old.t.a"), holding("module.m.module.inner.t.a")],
    ),
    "replace-trigger-typo-never-fires": (
        *(TOFU, "apply", {"main.tf": TRIGGER % "di"} | holding('t.a["k"]')),
        [{"main.tf": TRIGGER % "id /* was t.a.di */"}, holding()],
    ),
    "module-length-without-outputs": (
        *(TOFU, "apply", {"main.tf": LENGTH, "m/m.tf": ""}),
        [{"m/m.tf": 'output "o" {}\n'}, {"main.tf": COUNTED}],
    ),
    "yamldecode-empty-turns-unknown": (
        *("1.3.9", "apply", {"main.tf": YAML, "a.yaml": "---\r\n# none\r\n"}),
        [{"a.yaml": "---\na: null\n"}, {"a.yaml": "# none\n"}],
    ),
    "override-drops-ignore-all": (
        *("0.13.7", "apply", {"main.tf": 'resource "t" "a" {}\n', "override.tf": IGNORING}),
        [{"main.tf": IGNORING}],
    ),
    "first-cloud-plan-twice": (
        *("1.3.9", "apply p", CLOUD | {"p": plan_of(state_of(lineage=""))} | holding("t.a")),
        [holding(), {"p": plan_of(state_of("t.a"))}, {"main.tf": CONFIG}],
    ),
    "tests-tfvars-used-everywhere": (
        *("tofu-1.8.2", "apply", {"tests/terraform.tfvars": ""}),
        [{"tests/terraform.tfvars": None, "terraform.tfvars": "", "tests/own.tfvars": ""}],
    ),
    "enforced-unencrypted-empties-state": (
        *("tofu-1.7.3", "apply", {"main.tf": ENCRYPTION % "unencrypted"}),
        [{"main.tf": ENCRYPTION % "aes_gcm"}],
    ),
}


def refused(case, name, changes):
    version, line, files, _ = TRIGGERS[name]
    present = {name: text for name, text in (files | changes).items() if text is not None}
    # With no plan to be had, a trigger goes by the files and the state.
    pulled = {"state pull": {"stdout": json.dumps(present.get(STATE))}}
    own = case(version, line, present, SCHEMA | pulled | {"plan": {"exit": 1}})
    try:
        next(fix for fix in own.fixes if fix.id == name).refuse(own.call)
    except Refusal:
        return True
    return False


@pytest.mark.parametrize("name", TRIGGERS)
def test_a_trigger_is_refused(case, name):
    assert refused(case, name, {})


@pytest.mark.parametrize(
    ("name", "changes"), [(name, each) for name, row in TRIGGERS.items() for each in row[3]]
)
def test_a_look_alike_is_left_alone(case, name, changes):
    assert not refused(case, name, changes)


@pytest.mark.parametrize(
    ("name", "version", "line", "ended", "status"),
    [
        ("workspace-typo-succeeds", "1.3.9", "workspace selcet a", ran(), 1),
        ("workspace-typo-succeeds", "1.3.9", "workspace select a", ran(), 0),
        ("state-mv-nothing-succeeds", "0.13.7", "state mv t.a t.b", ran(), 0),
        (
            "test-skips-on-provider-error",
            "1.13.5",
            "test",
            ran(stdout="Success! 1 passed, 0 failed."),
            0,
        ),
        (
            "refresh-only-reports-false-drift",
            "1.13.5",
            "plan -refresh-only",
            ran(2, stdout="No changes. A"),
            0,
        ),
        (
            "refresh-only-reports-false-drift",
            "1.13.5",
            "plan -refresh-only",
            ran(2, stdout="~ a"),
            2,
        ),
    ],
)
def test_an_exit_status(case, name, version, line, ended, status):
    own = case(version, line)
    own.fix = next(fix for fix in own.fixes if fix.id == name)
    assert own.wrapped(ended).status == status
