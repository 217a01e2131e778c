import pytest

from tests.fixes.helpers import NEW, PROJECT, split
from tests.sandbox import notes

FILES = PROJECT | {
    "more.tf": 'variable "m" {\n  type = map(string)\n}\nvariable "s" {\n  type = string\n}\n'
    'variable "n" {\n  type = list(number)\n}\nvariable "untyped" {}\n'
}


@pytest.mark.parametrize(
    ("arrived", "meant", "names"),
    [
        ("plan│-var│l=[a,│b]│-var=l=[c]", 'plan│-var│l=["a", "b"]│-var=l=["c"]', "l"),
        ("console│-plan│-var│l=[a]", 'console│-plan│-var│l=["a"]', "l"),
        ("apply -var m={k=v}", 'apply -var m={k="v"}', "m"),
        ("plan -var l=['a','b']", 'plan -var l=["a","b"]', "l"),
        ("plan -var l=[ a ]", 'plan│-var│l=[ "a"]', "l"),
        ("plan -var m={k = v}", 'plan│-var│m={k = "v"}', "m"),
    ],
)
def test_mended(case, arrived, meant, names):
    reason = f"put back the quotes in -var {names}, taking each comma to end an item"
    assert case(NEW, arrived, FILES).rewritten == (split(meant), reason)


@pytest.mark.parametrize("line", ["plan -var l=[0042]", "plan -var l=[2024-01-31]"])
def test_what_terraform_accepts_but_misreads_is_only_reported(case, line):
    assert case(NEW, line, FILES).rewritten == (
        split(line),
        "Terraform reads the unquoted items of -var l as numbers or sums, not as they are "
        "written. Quote them, or use a -var-file",
    )


@pytest.mark.parametrize(
    ("version", "line"),
    [
        (NEW, 'plan -var l=["a"]'),
        (NEW, "plan -var l=[1,2]"),
        (NEW, "plan -var l=[a,]"),
        (NEW, "plan -var l=[a b]"),
        (NEW, "plan -var s=[a]"),
        (NEW, "plan -var n=[a]"),
        (NEW, "plan -var untyped=[a]"),
        (NEW, "plan -var undeclared=[a]"),
        (NEW, "init -backend-config l=[a]"),
        ("0.11.14", "plan -var l=[a]"),
        (NEW, "plan -out l=[a, b]"),
        (NEW, "plan -var s=[a, b]"),
    ],
)
def test_left_alone(case, version, line):
    assert case(version, line, FILES).rewritten == (split(line), None)


@pytest.mark.parametrize("value", ["l=[hunter2]", "l=[0042]"])
def test_notes_name_the_variable_and_not_its_value(box, value):
    (note,) = notes(box.write(FILES).standin(NEW).shim("plan", "-var", value))
    assert "-var l" in note and value[3:-1] not in note
