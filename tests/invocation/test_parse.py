import pytest
from hypothesis import given, strategies as st

from tfshim.invocation import words
from tfshim.invocation.parse import parse

WORDS = st.sampled_from(
    ["plan", "state", "mv", "--", "-", "", "-var", "a=b", "--target=x", "-chdir=d", "state mv"]
) | st.text(max_size=6)


@given(st.lists(WORDS, max_size=8))
def test_any_command_line_is_put_together_as_it_came(args):
    assert parse(args).argv == args


def test_parts():
    found = parse(["-chdir=d", "state", "mv", "--state", "s", "-lock=false", "--", "-a", "b"])
    assert (found.chdir, found.command, found.operands) == ("d", "state mv", ["-a", "b"])
    assert (found.value("-state"), found.enabled("-lock", default=True)) == ("s", False)


def test_flags_end_at_the_first_operand_and_a_value_may_look_like_a_flag():
    assert not parse(["apply", "plan", "-auto-approve"]).enabled("-auto-approve")
    assert not parse(["apply", "-var", "-auto-approve"]).enabled("-auto-approve")
    assert parse(["apply", "plan", "-no-color"]).operands == ["plan"]


def test_the_environment_comes_first_and_the_general_variable_beats_the_specific():
    environ = {"TF_CLI_ARGS": "-lock=2", "TF_CLI_ARGS_state_mv": "-lock=1", "TF_CLI_ARGS_plan": "x"}
    assert parse(["state", "mv", "-lock=3"], environ).values("-lock") == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("""-var 'a=b c' -x="d\\"e" """, ["-var", "a=b c", '-x=d"e']),
        ("-a $HOME", ["-a", "$HOME"]),
        ("-a; -auto-approve", ["-a"]),
        ("-a 2>x", ["-a"]),
        ("'a;b' ''", ["a;b", ""]),
    ],
)
def test_splitting(text, expected):
    assert words.split(text) == expected


def test_masking():
    args = ["apply", "-var", "a=1", "-backend-config=f.hcl", "p", "--var=b=2"]
    assert parse(args).masked().argv == [*args[:2], "a=***", *args[3:5], "--var=b=***"]
