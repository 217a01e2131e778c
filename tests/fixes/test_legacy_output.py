import json

import pytest

from tests.fixes.helpers import NEW, Ended, ran, split

VALUES = {
    "s": "a<b",
    "n": 1.5,
    "l": ["a", "b"],
    "m": {"k": [1, 2], "e": {}},
    "written": True,
    "given": True,
    "computed": True,
}
OUTPUTS = {name: {"value": value, "sensitive": False} for name, value in VALUES.items()}
SHOWN = {"output -json": {"stdout": json.dumps(OUTPUTS, indent=2)}}
FILES = {
    "main.tf": """variable "on" { default = true }
variable "off" { default = false }
output "written" { value = var.on }
output "given" { value = var.off }
output "computed" { value = 1 < 2 }
"""
}


@pytest.mark.parametrize(
    ("written_for", "arguments", "printed"),
    [
        ("0.13", "s", "a<b"),
        ("0.13", "-no-color n", "1.5"),
        ("0.13", "written", "true"),
        ("0.13", "l", '[\n  "a",\n  "b",\n]'),
        ("0.12", "m", '{\n  "e" = {}\n  "k" = [\n    1,\n    2,\n  ]\n}'),
        ("0.11", "s", "a<b"),
        ("0.11", "l", "a,\nb"),
        ("0.11", "m", "e = map[]\nk = [1 2]"),
        ("0.11", "written", "1"),
        ("0.11", "given", "true"),
        ("0.11", "computed", "true"),
        (
            "0.11",
            "-json s",
            '{\n    "sensitive": false,\n    "type": "string",\n    "value": "a\\u003cb"\n}',
        ),
    ],
)
def test_printed_as_before(case, written_for, arguments, printed):
    output = case(NEW, f"output {arguments}", FILES, SHOWN, TFSHIM_WRITTEN_FOR=written_for)
    note = f"printed {split(arguments)[-1]} as Terraform {written_for} did"
    assert output.wrapped() == Ended(0, [], [note], printed + "\n")


SECRET = {"o": {"value": 7, "sensitive": False}, "p": {"value": "x", "sensitive": True}}


@pytest.mark.parametrize(
    ("written_for", "more"),
    [("0.13", ""), ("0.11", ", but with p hidden as sensitive. Use `output NAME`")],
)
def test_a_list_of_them_hides_what_is_sensitive(case, written_for, more):
    shown = {"output -json": {"stdout": json.dumps(SECRET)}}
    note = f"printed the outputs as Terraform {written_for} did{more}"
    assert case(NEW, "output", {}, shown, TFSHIM_WRITTEN_FOR=written_for).wrapped() == Ended(
        0, [], [note], "o = 7\np = <sensitive>\n"
    )


@pytest.mark.parametrize(("written_for", "status"), [("0.11", 1), ("0.13", 0)])
def test_no_outputs_at_all(case, written_for, status):
    empty = case(
        NEW, "output", {}, {"output -json": {"stdout": "{}"}}, TFSHIM_WRITTEN_FOR=written_for
    )
    assert empty.wrapped() == Ended(status, [], ["the state has no outputs."])


ENDING = 'Apply complete!\n\nOutputs:\n\no = "7"\n'


@pytest.mark.parametrize(
    ("answer", "printed", "note"),
    [
        ({"stdout": json.dumps(SECRET)}, "o = 7\np = <sensitive>\n", "printed the outputs as"),
        ({"exit": 1}, 'o = "7"\n', "cannot read the outputs"),
    ],
)
def test_the_end_of_an_apply(case, answer, printed, note):
    apply = case(NEW, "apply", {}, {"output -json": answer}, TFSHIM_WRITTEN_FOR="0.12")
    ended = apply.wrapped(ran(stdout=ENDING))
    assert ended.stdout == "Apply complete!\n\nOutputs:\n\n" + printed
    assert [line[: len(note)] for line in ended.stderr] == [note]


@pytest.mark.parametrize(
    ("written_for", "outputs", "status"),
    [("0.13", OUTPUTS, 1), ("0.13", {}, 0), ("0.12.13", {}, 1)],
)
def test_a_missing_output(case, written_for, outputs, status):
    shown = {"output -json": {"stdout": json.dumps(outputs)}}
    note = "the state has no output 'x'. Apply first, or correct the name."
    assert case(NEW, "output x", {}, shown, TFSHIM_WRITTEN_FOR=written_for).wrapped() == Ended(
        status, [], [note]
    )


@pytest.mark.parametrize(
    ("version", "written_for", "line", "answers"),
    [
        (NEW, "0.11", "output s n", SHOWN),
        (NEW, "0.11", "apply -json", SHOWN),
        ("0.13.7", "0.12", "apply", SHOWN),
        (NEW, "0.11", "output -raw s", SHOWN),
        (NEW, "0.11", "output s", {"output -json": {"exit": 1}}),
        (NEW, "0.12", "output -json s", SHOWN),
        (NEW, "0.14", "output s", SHOWN),
        (NEW, "", "output s", SHOWN),
        ("0.13.7", "0.13", "output s", SHOWN),
        ("0.11.14", "0.11", "output s", SHOWN),
        (NEW, "0.11", "output s", {"output -json": {"stdout": "Warning: No outputs found"}}),
        (NEW, "0.11", "output s", {"output -json": SHOWN["output -json"] | {"exit": 1}}),
    ],
)
def test_left_alone(case, version, written_for, line, answers):
    alike = case(version, line, FILES, answers, TFSHIM_WRITTEN_FOR=written_for)
    assert alike.wrapped(ran()) == Ended(0, [line], [])
