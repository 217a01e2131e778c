import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, ran
from tfshim.output.streams import MAX_KEPT

FILES = {STATE: state_of("t.a", "null_resource.a")}
TOTALS = "Plan: 0 to add, 0 to change, {} to destroy.\n".format
HARMFUL = "  # t.a will be destroyed\n" + TOTALS(1)
RENAMING = "  # t.a has moved to t.b\n" + TOTALS(0)


@pytest.mark.parametrize(
    ("line", "printed", "env", "words"),
    [
        ("plan", HARMFUL, {}, "TFSHIM_APPROVE="),
        ("plan -destroy -target=null_resource.a", HARMFUL, {}, "TFSHIM_APPROVE="),
        ("plan -destroy", HARMFUL, {"TFSHIM_PROTECT": "t"}, "protected by t"),
        ("plan", RENAMING, {"TFSHIM_PROTECT": "t.a"}, "no pattern would protect it at t.b"),
        ("plan", TOTALS(1), {}, "cannot judge"),
        ("plan", "x" * MAX_KEPT + "\n" + HARMFUL, {}, "cannot judge"),
    ],
    ids=range(6),
)
def test_explained(case, line, printed, env, words):
    assert words in case(NEW, line, FILES, **env).explanation(ran(2, stdout=printed))


@pytest.mark.parametrize(
    ("line", "ended", "env"),
    [
        ("plan", ran(stdout=HARMFUL.replace("t.a", "null_resource.a")), {}),
        ("plan", ran(stdout=RENAMING), {"TFSHIM_PROTECT": "t"}),
        ("plan", ran(1, "Invalid reference", stdout=HARMFUL), {}),
        ("plan -destroy", ran(stdout=HARMFUL), {}),
        ("plan", ran(stdout=HARMFUL), {"TFSHIM_ALLOW": "t.a"}),
        ("plan", ran(stdout=HARMFUL), {"TFSHIM_GUARD": "off"}),
        ("plan", ran(stdout=HARMFUL), {"TFSHIM_GUARD": "warn"}),
        ("plan", ran(stdout=HARMFUL), {"TFSHIM_DISABLE": "destroy-guard"}),
    ],
)
def test_left_alone(case, line, ended, env):
    assert case(NEW, line, FILES, **env).explanation(ended) is None
