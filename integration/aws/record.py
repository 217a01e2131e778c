"""Writes tests/guard/plans/aws anew: `python -m integration.aws.record`, after `make test-aws`."""

import json
import tempfile
from pathlib import Path

from integration.aws.changes import PASS, REFUSE, TABLE
from integration.aws.stack import Stack, cloud
from tests.sandbox import ok

PLANS = Path(__file__).parents[2] / "tests" / "guard" / "plans" / "aws"
KEPT = ("address", "mode", "type", "name", "tainted")


def cut_down(plan):
    changes = [each for each in plan["resource_changes"] if each["change"]["actions"] != ["no-op"]]
    for each in changes:
        del each["provider_name"]
    resources = plan["prior_state"]["values"]["root_module"]["resources"]
    resources = [{key: each[key] for key in KEPT if key in each} for each in resources]
    return {
        "format_version": plan["format_version"],
        "terraform_version": plan["terraform_version"],
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": resources}}},
    }


def record(stack, name):
    ok(stack.bare("plan", "-out=saved"))
    plan = json.loads(stack.shown("saved").replace(f"{stack.dir}/", ""))
    text = json.dumps(cut_down(plan), separators=(",", ":"))
    (PLANS / f"{name}.json").write_text(text.replace('{"address":', '\n{"address":') + "\n")


if __name__ == "__main__":
    PLANS.mkdir(exist_ok=True)
    with cloud() as access, tempfile.TemporaryDirectory() as root:
        stack = Stack(root, "shop", *access)
        for verdict, changes in (("pass", PASS), ("refuse", REFUSE)):
            for name, change in changes.items():
                with stack.trying(change):
                    record(stack, f"{verdict}-{name}")
        ok(stack.bare("taint", TABLE))
        record(stack, "refuse-tainted-table")
