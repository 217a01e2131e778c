import pytest

from tests.fixes.helpers import NEW, split

FILES = {"infra/main.tf": "", "p": "PK"}


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ("init .", "init"),
        ("plan -lock=false ./", "plan -lock=false"),
        ("apply infra/..", "apply"),
        ("-chdir=infra plan ../infra", "-chdir=infra plan"),
        ("workspace select prod .", "workspace select prod"),
        ("force-unlock 12 .", "force-unlock 12"),
    ],
)
def test_mended(case, arrived, meant):
    mended = case("0.15.0", arrived, FILES)
    reason = "Terraform 0.15.0 takes no directory; dropped the current one"
    assert (mended.rewritten, mended.refusal()) == ((split(meant), reason), None)


@pytest.mark.parametrize(
    ("line", "directory"),
    [("plan infra", "infra"), ("destroy -auto-approve ..", ".."), ("get ./infra", "./infra")],
)
def test_refused(case, line, directory):
    assert case(NEW, line, FILES).refusal() == (
        f"Terraform {NEW} takes no directory after the command, and -chdir would use another "
        "state and other variables. Move terraform.tfstate and the .tfvars files into the "
        "directory, and check that this is clean before any apply: "
        f"terraform -chdir={directory} plan"
    )


@pytest.mark.parametrize(
    ("version", "line"),
    [
        (NEW, "apply p"),
        (NEW, "plan missing"),
        (NEW, "plan . infra"),
        (NEW, "workspace select ."),
        (NEW, "fmt ."),
        (NEW, "validate infra"),
        ("0.14.11", "plan ."),
        ("0.14.11", "plan infra"),
    ],
)
def test_left_alone(case, version, line):
    alike = case(version, line, FILES)
    assert (alike.rewritten, alike.refusal()) == ((split(line), None), None)
