import re
from typing import NamedTuple

import pytest

from tests.fixes.helpers import NEW, STATE, TOFU, ran
from tfshim import hints

KEY = "openpgp: signature made by unknown entity"
BUSY = "open provider: text file busy"
VARIABLE = "Can't change variable when applying a saved plan"
KIND = 'unsupported checkable object kind "var"'
ROLE = 'An argument named "role_arn" is not expected here.'
DIGIT = 'Invalid resource name\n\n  1: resource "t" "1a" {'
OLD_STATE = {STATE: {"version": 3, "modules": [{"path": ["root"], "resources": {"t.1a.0": {}}}]}}
BBUSY = 'Unsupported block type\n\nDid you mean to define argument "tags"?'
PORT = "this syntax is from 0.12 or before. "
PORT += "Run `tfshim upgrade 1.15.5`, which ports the configuration."
RACE = (
    "another job may be writing to the same plugin cache. Give each job its own "
    "TF_PLUGIN_CACHE_DIR, or commit .terraform.lock.hcl. Then run `terraform init`."
)
CACHE = {"TF_PLUGIN_CACHE_DIR": "cache"}


class Row(NamedTuple):
    version: str
    error: str
    advice: str
    alikes: list[tuple[str, str]]  # each a version and an error
    env: dict[str, str] | None = None  # only for the case that fires
    files: dict[str, object] | None = None  # likewise


TRIGGERED = [hint for hint in hints.ROWS if hint.trigger]
# In the same order.
ROWS = {
    "signing key": Row(
        "0.12.29",
        KEY,
        "this release lacks HashiCorp's current signing key. Run `tfshim pin 0.12.31`.",
        [("0.12.31", KEY), ("1.5.7", KEY)],
    ),
    "expired key": Row(
        "1.6.0",
        "openpgp: key expired",
        "only 1.6.0 rejects providers whose signing key has expired. Run `tfshim pin 1.6.6`.",
        [("1.6.1", "openpgp: key expired"), ("tofu-1.6.0", "openpgp: key expired")],
    ),
    "checksum": Row(
        TOFU,
        "the package doesn't match any of the checksums previously recorded",
        "this provider package is not the one in the lock file. If you trust where it came from, "
        "record it with `tofu providers lock`; `init -upgrade` does not help.",
        [(TOFU, "archive has incorrect checksum")],
    ),
    "newer provider": Row(
        NEW,
        "Resource instance managed by newer provider version",
        "a newer provider wrote this state. Raise the provider's version constraint and run "
        "`terraform init -upgrade`; never lower schema_version by hand.",
        [(NEW, "Resource already managed by Terraform")],
    ),
    "s3 digest": Row(
        "1.5.7",
        "state data in S3 does not have the expected\ncontent",
        "the state in S3 was changed or deleted outside Terraform. Put its last version back in "
        "the bucket; deleting the digest can plan everything as new.",
        [("1.5.7", "S3 bucket does not exist")],
    ),
    "backend changed": Row(
        NEW,
        "Backend configuration changed",
        "to use the state that is at the new place, add -reconfigure to this init. To carry the "
        "old state there, add -migrate-state. Never -force-copy: it overwrites.",
        [(NEW, "Backend initialization required\n\nReason: Backend configuration changed")],
    ),
    "saved plan": Row(
        "1.10.1",
        VARIABLE,
        "this release can say so though nothing changed. If nothing did, run `tfshim pin 1.10.5`, "
        "and plan again.",
        [("1.10.2", VARIABLE)],
    ),
    "role_arn": Row(
        "1.10.0",
        ROLE,
        "the s3 backend takes `assume_role = { role_arn = … }` now. Change it, then run "
        "`terraform init -reconfigure`.",
        [("1.9.8", ROLE), (TOFU, ROLE)],
    ),
    "digit": Row(
        NEW,
        DIGIT,
        "0.11 made this resource, and from 0.12 on a name may not start with a digit. Run "
        "`tfshim pin 0.11.15`, rename it there with `state mv`, and upgrade again.",
        [(NEW, DIGIT), (NEW, 'Invalid resource name\n\n  1: resource "t" "a b" {')],
        files=OLD_STATE,
    ),
    "template": Row(
        "1.5.7",
        "hashicorp/template v2.2.0 does not have a package available",
        "the template provider was never built for this platform. Replace its data sources with "
        "templatefile(), then run `terraform init`.",
        [("1.5.7", "hashicorp/null v2.1.0 does not have a package available")],
    ),
    "checkable kind": Row(
        "1.4.6",
        KIND,
        "a newer release wrote this state, and this one cannot read it; no lock is at fault. "
        "Run `tfshim pin 1.4.7`.",
        [("1.3.10", KIND), ("1.4.7", KIND), ("1.5.7", KIND)],
    ),
    "busy file": Row(
        "1.5.7",
        "open provider: text file busy",
        RACE,
        [("0.12.31", "open provider: text file busy")],
    ),
    "cached package": Row(
        "1.5.7",
        "the cached package for x does not match",
        RACE,
        [("1.5.7", "the cached package for x does not match")],
        CACHE,
    ),
    "quoted type": Row(
        NEW, "Invalid quoted type constraints", PORT, [(NEW, "Invalid type specification")]
    ),
    "JSON variables": Row(
        NEW,
        "Argument or block definition required\n\n  on a.tfvars line 1:\n   1: {}",
        "from 0.12 on, a variable file in JSON has to end in .tfvars.json. Rename it.",
        [(NEW, "Argument or block definition required\n\n  on a.tfvars line 1:\n   1: a b")],
    ),
    "map as a block": Row(NEW, BBUSY, PORT, [(NEW, BBUSY)], {"TFSHIM_WRITTEN_FOR": "0.11"}),
}


def said(case, version, ended, env=None, files=None):
    """What every hint says, by its id."""
    init = case(version, "init", files, **env or {})
    fixes = (fix for fix in init.fixes if fix.id in hints.FIXES)
    return {fix.id: line for fix in fixes if (line := fix.explain(init.call, ended))}


@pytest.mark.parametrize(
    ("hint", "row"), list(zip(TRIGGERED, ROWS.values(), strict=False)), ids=list(ROWS)
)
def test_fires(case, hint, row):
    assert said(case, row.version, ran(1, row.error), row.env, row.files) == {hint.id: row.advice}


@pytest.mark.parametrize(
    ("version", "error"),
    [pytest.param(*alike, id=name) for name, row in ROWS.items() for alike in row.alikes],
)
def test_left_alone(case, version, error):
    assert said(case, version, ran(1, error)) == {}


@pytest.mark.parametrize(
    "ended",
    [ran(0, BUSY), ran(1, "Denied", stdout=BUSY), ran(1, f"Error running command 'x': {BUSY}")],
    ids=["success", "stdout", "a provisioner's output"],
)
def test_only_terraforms_own_errors_count(case, ended):
    assert said(case, NEW, ended) == {}


def test_every_hint_has_its_row():
    assert len(ROWS) == len(TRIGGERED), "add a Row, in the hint's place"
    for hint, row in zip(TRIGGERED, ROWS.values(), strict=True):
        assert re.search(hint.trigger, ran(1, row.error).complaint) and row.alikes, hint.trigger


@pytest.mark.parametrize(
    ("version", "line", "advice"),
    [
        (NEW, "0.12upgrade -yes", "only 0.12 has this command. Run `tfshim upgrade 1.15.5`"),
        (TOFU, "0.12upgrade", "only 0.12 has this command. Run `tfshim upgrade --tofu "),
        ("0.12.31", "0.12upgrade -yes", ""),
        (NEW, "remote config -backend=s3", "0.9 removed `remote config`. Declare a `backend`"),
        ("0.8.8", "remote config -backend=s3", ""),
    ],
)
def test_commands_that_are_gone(case, version, line, advice):
    gone = case(version, line)
    lines = {fix.explain(gone.call, ran()) for fix in gone.fixes if fix.id in hints.FIXES}
    assert [said[: len(advice)] for said in lines] == ([advice] if advice else [])
