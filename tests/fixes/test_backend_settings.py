import json
from pathlib import Path

import pytest

from tests.fixes.helpers import NEW, RECORD, TOFU, ran, split

OLD = {"TFSHIM_WRITTEN_FOR": "0.11"}
KEY = "-backend-config=key=k"


def block(*lines, kind="s3"):
    body = "".join(f"    {line}\n" for line in lines)
    return {"main.tf": f'terraform {{\n  backend "{kind}" {{\n{body}  }}\n}}\n'}


def passed(found):
    """Each -backend-config, with a private file's contents in place of its name."""
    values = found.call.invocation.values("-backend-config")
    return [json.loads(Path(v).read_text()) if Path(v).is_absolute() else v for v in values]


@pytest.mark.parametrize(
    ("version", "line", "files", "env", "meant"),
    [
        (NEW, KEY, block('lock_table = "t"'), OLD, ["key=k", {"dynamodb_table": "t"}]),
        (TOFU, "-backend-config lock_table=t", block(), {}, [{"dynamodb_table": "t"}]),
        ("0.13.0", "-backend-config=lock_table=t", block('dynamodb_table = "d"'), {}, []),
        (NEW, f"-backend-config=role_arn= {KEY}", block('session_name = "s"'), {}, ["key=k"]),
        (
            "1.10.0",
            "-backend-config=role_arn=b",
            block('role_arn = "a"', "assume_role_duration_seconds = 900", 'external_id = "e"'),
            {},
            [{"assume_role": {"role_arn": "b", "duration": "900s", "external_id": "e"}}],
        ),
        (
            NEW,
            '-backend-config=prod -backend-config=assume_role_tags={a="b"}',
            block() | {"prod": 'key = "k"\r\n\r\nrole_arn = "r"\r\n'.encode("utf-8-sig")},
            {},
            [{"key": "k"}, {"assume_role": {"role_arn": "r", "tags": {"a": "b"}}}],
        ),
        (
            NEW,
            "-backend-config=prod.json",
            block() | {"prod.json": {"encrypt": True, "lock_table": "t"}},
            {},
            [{"encrypt": True}, {"dynamodb_table": "t"}],
        ),
    ],
)
def test_passed_by_the_new_names(case, version, line, files, env, meant):
    assert passed(case(version, f"init {line}", files, **env)) == meant


def test_the_note_has_no_value(case):
    found = case(NEW, "init", block(), TF_CLI_ARGS_init="-backend-config=role_arn=secret")
    assert found.reason == (
        "Terraform 1.15.5 lacks these settings of the s3 backend: role_arn; "
        "passed them as assume_role"
    )


@pytest.mark.parametrize(
    ("version", "line", "files", "env"),
    [
        (NEW, KEY, block('role_arn = "r"'), {}),
        (NEW, KEY, block('lock_table = "t"'), {"TFSHIM_WRITTEN_FOR": "0.13"}),
        (NEW, KEY, block('lock_table = "t"', 'dynamodb_table = "d"'), OLD),
        (NEW, f"{KEY} -backend=false", block('role_arn = "r"'), OLD),
        (NEW, "-backend-config=role_arn=r", block(kind="oss"), OLD),
        (NEW, "-backend-config=missing", block('role_arn = "r"'), OLD),
        (NEW, "-backend-config=assume_role_tags={", block('role_arn = "r"'), OLD),
        ("1.9.8", "-backend-config=role_arn=r", block(), OLD),
        (TOFU, "-backend-config=role_arn=r", block(), OLD),
        ("0.12.31", "-backend-config=lock_table=t", block(), OLD),
    ],
)
def test_left_alone(case, version, line, files, env):
    assert case(version, f"init {line}", files, **env).rewritten == (split(f"init {line}"), None)


def recorded(**settings):
    known = {"key": "k", "dynamodb_table": None, "assume_role": None}
    return {RECORD: {"backend": {"type": "s3", "config": known | settings}}}


@pytest.mark.parametrize(
    "files",
    [
        block('role_arn = "r"', 'key = "k"'),
        {"main.tf.json": {"terraform": {"backend": {"s3": {"//": "ours", "role_arn": "r"}}}}},
    ],
)
def test_a_skipped_setting_is_named(case, files):
    said = case(NEW, f"init {KEY}", files | recorded()).explanation(ran())
    assert said.startswith("Terraform 1.15.5 does not know role_arn in the s3 backend's block")


@pytest.mark.parametrize(
    ("line", "files", "ended"),
    [
        (KEY, block('role_arn = "r"') | recorded(assume_role={"role_arn": "r"}), ran()),
        (KEY, block("dynamodb_table = null") | recorded(), ran()),
        (KEY, block('role_arn = "r"') | recorded(), ran(1, "no")),
        (f"{KEY} -backend=false", block('prefix = "p"', kind="gcs") | recorded(), ran()),
        # A wrapper can exit 0 from an `init` that failed, and left the earlier backend's record.
        (KEY, block('prefix = "p"', kind="gcs") | recorded(), ran()),
    ],
)
def test_nothing_is_said(case, line, files, ended):
    assert case(NEW, f"init {line}", files).explanation(ended) is None
