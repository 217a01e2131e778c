import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, TOFU, ran

INVALID = "Invalid legacy provider address"


def using(*providers):
    state = state_of(*(f"t.r{n}" for n in range(len(providers))))
    for entry, provider in zip(state["resources"], providers, strict=True):
        entry["provider"] = provider
    return {STATE: state}


@pytest.mark.parametrize(
    ("version", "line", "error", "command"),
    [
        (NEW, "init", INVALID, "terraform init"),
        ("0.13.0", "plan", "Could not load registry.terraform.example/-/aws", "terraform init"),
        (TOFU, "-chdir=. apply", INVALID, "tofu -chdir=. init"),
    ],
)
def test_explained(case, version, line, error, command):
    target = version.replace("tofu-", "--tofu ")
    assert case(version, line).explanation(ran(1, error)) == (
        f"this workspace's state is from 0.12 or older. Run `tfshim upgrade {target}`, which ports "
        "the files and the state. If the files are ported already, run `tfshim repair`, and then "
        f"`{command}`."
    )


@pytest.mark.parametrize(
    ("version", "ended"),
    [
        (NEW, ran(1, "Could not load registry.example/hashicorp/aws")),
        (NEW, ran(0, stdout=INVALID)),
        ("0.12.31", ran(1, INVALID)),
    ],
)
def test_not_explained(case, version, ended):
    assert case(version, "init").explanation(ended) is None


@pytest.mark.parametrize(
    ("providers", "kinds"),
    [
        (["provider.null", "module.m.provider.aws.west"], "aws, null"),
        (['provider["registry.terraform.example/-/aws"]', 'provider["example.com/x/null"]'], "aws"),
    ],
)
def test_found(case, providers, kinds):
    (found,) = case(NEW, "plan", using(*providers)).findings()
    problem = f"the state has legacy provider addresses for {kinds}"
    assert (found.problem, found.upgrades, found.edit) == (problem, True, None)
    assert found.advice.startswith(f"Run `tfshim upgrade {NEW}`")


@pytest.mark.parametrize(
    ("version", "provider"),
    [
        (NEW, 'provider["example.com/x/null"].alias'),
        (NEW, "provider.terraform"),
        ("0.12.31", "provider.null"),
    ],
)
def test_not_found(case, version, provider):
    assert case(version, "plan", using(provider)).findings() == []


def test_a_gitlab_address_is_no_legacy_provider(case):
    failed = ran(
        1, "Failed to download module\n\nhttps://git.example/group/project/-/archive/a.zip"
    )
    assert case(NEW, "init").explanation(failed) is None
