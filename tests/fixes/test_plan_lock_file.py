from tests.builders import state_of
from tests.fixes.helpers import NEW, plan_of, ran

HEAD = "Inconsistent dependency lock file\n\n"
OTHER_SET = ran(1, HEAD + "It was created with a different set of external dependency selections")
LOCKED = {"p": plan_of(state_of(), members={".terraform.lock.hcl": "# x"})}


def test_advice(case):
    said = case(NEW, "apply p", LOCKED).explanation(OTHER_SET)
    assert "`unzip -o p .terraform.lock.hcl -d " in said.replace("'", "")


def test_left_alone(case):
    assert case(NEW, "apply p", LOCKED).explanation(ran(1, HEAD + "no version is selected")) is None
    assert case(NEW, "apply p", {"p": plan_of(state_of())}).explanation(OTHER_SET) is None
