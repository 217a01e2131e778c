import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from tests.fixes.helpers import NEW, TOFU, split
from tests.sandbox import ok
from tfshim.configuration import syntax
from tfshim.legacy import variables

OLD = {"TFSHIM_WRITTEN_FOR": "0.11"}
TYPED = {"main.tf": 'variable "m" {\n  type = map(any)\n}\nvariable "s" {\n  default = ""\n}\n'}
DEFAULT = {"main.tf": 'variable "m" {\n  default = { d = "0", n = { d = "0" } }\n}\n'}
A, B = {"a": 'm = { a = "1", n = { a = "1" } }'}, {"b.json": {"m": {"n": {"b": "${2}"}}}}
AUTOMATIC = {"terraform.tfvars": 'm = { t = "1" }', "x.auto.tfvars.json": {"m": {"x": "2"}}}
WINDOWS = {"a": 'm = {\r\n  a = "1" # one\r\n}\r\n'.encode("utf-16")}


@pytest.mark.parametrize(
    ("arguments", "files", "env", "merged"),
    [
        (
            "-var-file=a -var-file=b.json",
            TYPED | A | B,
            "",
            {"a": "1", "n": {"a": "1", "b": "${2}"}},
        ),
        ('-var-file=a -var m={"a":"2",c=3}', TYPED | WINDOWS, "", None),
        ("-var-file=a -var m={c=3}", TYPED | WINDOWS, "", {"a": "1", "c": "3"}),
        ("-var-file=a", DEFAULT | A, "", {"d": "0", "a": "1", "n": {"a": "1"}}),
        ("-lock=false", TYPED | AUTOMATIC, '{e="1"}', {"e": "1", "t": "1", "x": "2"}),
        ("-var m={c=3}", TYPED | AUTOMATIC, '{e="1"}', {"e": "1", "c": "3"}),
        ('-var m=["a"]', {"main.tf": 'variable "m" {\n  default = []\n}\n'}, "", ["a"]),
        (
            "-var m={c=3}",
            {"main.tf.json": {"variable": {"m": {"default": {"d": "${0}"}}}}},
            "",
            {"d": "${0}", "c": "3"},
        ),
        ("-var-file=a", TYPED | A | AUTOMATIC, "", None),
        ("-var s={a=1} -var s={b=2}", TYPED, "", None),
        ("-var-file=a -var m=null", TYPED | A, "", None),
        ("-lock=false", DEFAULT, "", None),
    ],
)
def test_the_value_that_terraform_gets(case, arguments, files, env, merged):
    found = case(NEW, f"plan {arguments}", files, TF_VAR_m=env, **OLD)
    if merged is None:
        assert found.reason is None
    else:
        assert found.reason == "put together the values of m as Terraform 0.11 did"
        text = Path(found.call.invocation.value("-var-file")).read_text("utf-8")
        assert syntax.constants(text) == {"m": merged}


@pytest.mark.parametrize(
    ("version", "written_for", "line", "acts"),
    [
        (NEW, "", "plan", False),
        (NEW, "0.12", "plan", False),
        ("0.11.14", "0.11", "plan", False),
        (NEW, "0.11", "apply p", False),
        (TOFU, "0.11", "apply p", True),
    ],
)
def test_when_it_applies(case, version, written_for, line, acts):
    files = DEFAULT | AUTOMATIC | {"p": "PK"}
    found = case(version, line, files, TFSHIM_WRITTEN_FOR=written_for)
    assert (found.typed != split(line)) == acts


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_pipe_is_still_there_for_terraform(box):
    box.write(DEFAULT).standin(NEW)
    line = ("plan", "-var-file=/dev/stdin")
    assert "[legacy-maps] put" in ok(box.shim(*line, stdin='m = { a = "SECRET" }', **OLD)).stderr
    assert "/dev/stdin" not in str(box.calls()[-1]["argv"]) and "SECRET" not in str(box.calls())


@pytest.mark.parametrize(
    ("name", "text", "verdict", "status"),
    [
        ("a", 'm {\n  a = "1"\n}\n', {}, 0),
        ("a.json", "{", {}, 0),
        ("a", "m = {", {"exit": 2, "stderr": "Error: Missing expression\n"}, 0),
        ("a", 'm = { ("SECRET") = 1 }', {}, 77),
    ],
)
def test_a_file_that_only_the_shim_cannot_read_is_refused(box, name, text, verdict, status):
    box.write(DEFAULT | {name: text}).standin(NEW, {"fmt": verdict})
    said = ok(box.shim("plan", f"-var-file={name}", **OLD), status).stderr
    assert said.startswith("tfshim: [legacy-maps] cannot read a,") if status else said == ""


TEXT = st.lists(st.sampled_from([*'a1 "\\}\né', "${", "%{"]), max_size=4).map("".join)


@settings(max_examples=60)
@given(
    st.dictionaries(
        TEXT, st.recursive(TEXT, lambda v: st.lists(v) | st.dictionaries(TEXT, v), max_leaves=5)
    )
)
def test_a_map_survives_being_read_and_written(value):
    read = variables.from_json(json.dumps({"m": value}))["m"]
    assert variables.one_from_hcl(written := variables.as_hcl(read)) == read
    assert variables.as_hcl(variables.merged(read, read, deep=True)) == written
