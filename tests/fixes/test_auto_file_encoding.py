import pytest

from tests.fixes.helpers import NEW, ran


def problem(names, first):
    return (
        f"Terraform cannot read the encoding of {names}",
        "Save as UTF-8 with no byte order mark. In PowerShell: "
        f"[IO.File]::WriteAllText('{first}', [IO.File]::ReadAllText('{first}'))",
    )


@pytest.mark.parametrize(
    ("version", "names", "encoding"),
    [
        (NEW, ["terraform.tfvars"], "utf-16"),
        (NEW, ["a.auto.tfvars.json"], "utf-8-sig"),
        (NEW, ["a.auto.tfvars", "main.tf"], "utf-16"),
        ("0.11.14", ["main.tf"], "utf-8-sig"),
    ],
)
def test_named(case, version, names, encoding):
    plan = case(version, "plan", dict.fromkeys(names, "{}".encode(encoding)))
    expected = problem(", ".join(names), names[0])
    assert plan.explanation(ran(1, "Invalid character")) == ". ".join(expected)
    assert [(found.problem, found.advice) for found in plan.findings()] == [expected]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("main.tf", "utf-8"),
        ("main.tf", "utf-8-sig"),
        ("prod.tfvars", "utf-16"),
        ("notes.txt", "utf-16"),
        ("sub/main.tf", "utf-16"),
    ],
)
def test_left_alone(case, name, encoding):
    plan = case(NEW, "plan", {name: "{}".encode(encoding)})
    assert (plan.explanation(ran(1, "Invalid character")), plan.findings()) == (None, [])


@pytest.mark.parametrize("status", [0, 2])
def test_a_run_that_succeeded_is_not_explained(case, status):
    assert case(NEW, "plan", {"main.tf": "{}".encode("utf-16")}).explanation(ran(status)) is None


@pytest.mark.parametrize("ended", [ran(1), ran(0, "Invalid character")])
def test_either_sign_of_a_failure_is_enough(case, ended):
    plan = case(NEW, "plan", {"main.tf": "{}".encode("utf-16")})
    assert plan.explanation(ended) == ". ".join(problem("main.tf", "main.tf"))
