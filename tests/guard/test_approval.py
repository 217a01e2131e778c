"""An approval code opens one refusal, and no other."""

import pytest

from tests.builders import call_of
from tfshim.errors import Refusal
from tfshim.guard import approval

pytestmark = pytest.mark.usefixtures("here")
CALL = call_of("1.15.5", "apply")
FACTS = ["lineage-1 3", "delete t.a"]


def test_a_code_is_for_one_workspace(here):
    staging = approval.code(CALL.in_workspace("staging"), "x", FACTS)
    assert approval.code(CALL.in_workspace("production"), "x", FACTS) != staging
    assert approval.code(CALL, "x", FACTS) != staging
    here.write({".terraform/environment": "staging"})
    assert approval.code(CALL, "x", FACTS) == staging


def test_a_code_is_for_one_fix():
    assert approval.code(CALL, "x", FACTS) != approval.code(CALL, "y", FACTS)


def test_a_code_is_for_one_set_of_facts():
    sets = [FACTS, FACTS[:1], [*FACTS, "delete t.b"], ["".join(FACTS)]]
    assert len({approval.code(CALL, "x", facts) for facts in sets}) == len(sets)


def test_only_the_whole_code_approves(monkeypatch):
    code = approval.code(CALL, "x", FACTS)
    for wrong in ("", "1", "all", code[:-1], code + "0", approval.code(CALL, "y", FACTS)):
        monkeypatch.setenv("TFSHIM_APPROVE", wrong)
        assert not approval.given(CALL, "x", FACTS)
        with pytest.raises(Refusal, match=code):
            approval.demand(CALL, "x", "a reason", FACTS)
    monkeypatch.setenv("TFSHIM_APPROVE", f"other,{code}")
    assert approval.given(CALL, "x", FACTS)
    approval.demand(CALL, "x", "a reason", FACTS)
