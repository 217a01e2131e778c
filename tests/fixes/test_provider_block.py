import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, ran

BLOCK = 'resource "t" "a" {}\n'
CALL = 'module "%s" {\n  source = "./n"\n%s}\n'
FAILED = ran(
    1,
    "Provider configuration not present\n\nTo work with module.m.t.a[0] (orphan) its original\n"
    "provider configuration at module.m.provider.x is required",
)


@pytest.mark.parametrize(
    ("root", "stored", "target"),
    [
        (BLOCK, (), "t.a"),
        (CALL % ("n", ""), (), "module.n.t.a"),
        (BLOCK, ("t.a",), "NEW"),
        (BLOCK + CALL % ("n", ""), (), "NEW"),
        (CALL % ("n", "  count = 2\n"), (), "NEW"),
        ("", (), "NEW"),
    ],
)
def test_the_move_is_named_only_where_one_fits(case, root, stored, target):
    files = {"main.tf": root, "n/n.tf": BLOCK, STATE: state_of("module.m.t.a[0]", *stored)}
    assert f"`terraform state mv module.m.t.a {target}`" in case(NEW, "plan", files).explanation(
        FAILED
    )


def test_a_resource_that_is_still_declared_is_left_alone(case):
    files = {"main.tf": CALL % ("m", ""), "n/n.tf": BLOCK, STATE: state_of("module.m.t.a[0]")}
    assert case(NEW, "plan", files).explanation(FAILED) is None
