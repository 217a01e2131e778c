"""Plans of the real aws provider, which `integration/aws/record.py` made and cut down."""

from pathlib import Path

import pytest

from tests.sandbox import ok

PLANS = sorted(Path(__file__).with_name("plans").glob("aws/*.json"))
STATUS = {"pass": 0, "refuse": 77}


def verdict(plan):
    return plan.name.partition("-")[0]


def test_there_are_plans_for_both_verdicts():
    assert set(map(verdict, PLANS)) == set(STATUS)


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.stem)
def test_check_gives_the_verdict_in_the_plans_name(box, plan):
    ok(box.tfshim("check", plan), STATUS[verdict(plan)])
