import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, ran

FILES = {
    "main.tf": """resource "t" "web" {}
resource "t" "two" { count = 2 }
resource "t" "any" { count = var.n }
module "app" {
  source   = "./app"
  for_each = { blue = 1 }
}
module "far" { source = "a/b/c" }
""",
    "app/main.tf": 'resource "t" "db" {}\n',
    STATE: state_of("t.gone", "t.two[5]"),
}
NOTHING = ran(stdout="No changes.\n")


@pytest.mark.parametrize(
    "target",
    ["t.wbe", "t.two[2]", "t.web[1]", "module.ap", 'module.app["red"]', 'module.app["blue"].t.bd'],
)
def test_noted(case, target):
    said = case(NEW, f"plan -target={target}", FILES).explanation(NOTHING)
    assert said.startswith(f"{target} is in neither the configuration nor the state. Did you mean")


@pytest.mark.parametrize(
    "target",
    ["t.web", "t.web[0]", "t.two[5]", "t.any[9]", "t.gone", "module.app.t.db", "module.far.t.x"],
)
def test_left_alone(case, target):
    assert case(NEW, f"plan -target={target}", FILES).explanation(NOTHING) is None


def test_what_the_run_has_just_destroyed_is_left_alone(case):
    destroyed = ran(stdout="t.old[0]: Destruction complete after 0s\n")
    assert case(NEW, "destroy -target=t.old", FILES).explanation(destroyed) is None
