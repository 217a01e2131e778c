import pytest

from tests.fixes.helpers import TOFU, Ended, ran

ERROR = "Failed to read variables file"


def failing(error):
    return {"providers": {"exit": 1, "stderr": f"Error: {error}\n"}}


@pytest.mark.parametrize(
    ("line", "status", "written", "removal"),
    [
        ("plan", 0, {}, ""),
        ("plan -detailed-exitcode", 2, {}, ""),
        ("plan -out=p", 0, {"p": "PK, a new plan"}, " and the plan's file was removed"),
        ("plan -out=p", 0, {}, ""),
        ("query", 0, {}, ""),
    ],
)
def test_failed(case, line, status, written, removal):
    note = (
        f"Terraform 1.15.0 went on despite the error above, so the result is wrong{removal}. "
        "Correct the error and run it again."
    )
    ended = case("1.15.0", line, {"p": "PK"}).wrapped((ran(status, ERROR), written))
    assert ended == Ended(1, [line], [f"Error: {ERROR}", note], changed=tuple(written))


@pytest.mark.parametrize(
    ("version", "ended"),
    [
        ("1.15.5", ran(0)),
        ("1.15.5", ran(2)),
        ("1.15.5", ran(1, ERROR)),
        ("1.14.9", ran(0, ERROR)),
        ("1.15.6", ran(0, ERROR)),
        (TOFU, ran(0, ERROR)),
    ],
)
def test_left_alone(case, version, ended):
    alike = case(version, "plan -out=p")
    assert alike.wrapped((ended, {"p": "PK"})) == alike.unwrapped(ended)


@pytest.mark.parametrize(
    ("error", "headline"),
    [(ERROR, ERROR), ("Invalid expression\n\n  on v line 1:", "Invalid expression")],
)
def test_a_refresh_is_refused(case, error, headline):
    refresh = case("1.15.5", "refresh -var-file=v", {}, failing(error))
    assert refresh.refusal() == (
        f"Terraform 1.15.5 would refresh the state despite an error ({headline}). "
        "Run `plan` with these arguments to see it."
    )
    assert [call["argv"] for call in refresh.box.calls()] == [["providers", "-var-file=v"]]


@pytest.mark.parametrize(
    ("version", "line", "answers"),
    [
        ("1.15.5", "refresh", {}),
        ("1.15.5", "refresh", failing("Backend initialization required")),
        ("1.15.5", "plan", failing(ERROR)),
        ("1.15.6", "refresh", failing(ERROR)),
    ],
)
def test_not_refused(case, version, line, answers):
    assert case(version, line, {}, answers).refusal() is None
