"""The guard on the real aws provider. Only `make test-aws` runs this, hence the file's name."""

import functools
import itertools
import json
import re
from pathlib import Path

import pytest

import tfshim
from integration.aws.changes import EITHER, PASS, REFUSE, TABLE, Change
from integration.aws.stack import Stack, cloud
from integration.project import approval
from tests.sandbox import notes, ok


def auto_approve(stack, **env):
    return stack.shim("apply", "-auto-approve", "-no-color", **env)


def saved_plan(stack, **env):
    ok(stack.shim("plan", "-out=saved", **env))
    return stack.shim("apply", "-no-color", "saved", **env)


WAYS = (auto_approve, saved_plan)
both_ways = pytest.mark.parametrize("apply", WAYS)


@pytest.fixture(scope="module")
def stack_for(tmp_path_factory):
    """A stack for each way to apply. It takes long to build, so the changes pile up in it."""
    with cloud() as access:
        yield functools.cache(
            lambda way: Stack(
                tmp_path_factory.mktemp("aws"), way.__name__.replace("_", "-"), *access
            )
        )


def assert_applied(done, change):
    destroyed = set(re.findall(r"(?m)^(\S+): Destroying\.\.\.", ok(done).stdout))
    assert destroyed >= set(change.destroys) and bool(destroyed) == bool(change.destroys)
    assert "0 added, 0 changed, 0 destroyed" not in done.stdout


def refused(stack, apply, address, **env):
    """The code that the refusal offers."""
    state = stack.read()
    done = ok(apply(stack, **env), 77)
    assert address in done.stderr and "Destroying..." not in done.stdout
    assert stack.read() == state
    return approval(done)


def code_in(text):
    return re.search(r"TFSHIM_APPROVE=(\S+)", text)[1]


@pytest.mark.parametrize("name", PASS)
@both_ways
def test_a_routine_change_passes(stack_for, apply, name):
    stack = stack_for(apply)
    with stack.trying(PASS[name]):
        done = apply(stack)
    assert_applied(done, PASS[name])
    assert not any("refus" in note for note in notes(done))


@pytest.mark.parametrize("name", EITHER)
def test_a_change_on_the_border_gets_the_same_verdict_both_ways(stack_for, name):
    statuses = set()
    for apply in WAYS:
        stack = stack_for(apply)
        state = stack.read()
        with stack.trying(EITHER[name]):
            done = apply(stack)
        statuses.add(done.returncode)
        if done.returncode == 77:
            assert stack.read() == state
        else:
            assert_applied(done, EITHER[name])
    assert len(statuses) == 1


@pytest.mark.parametrize(("name", "approved"), list(zip(REFUSE, itertools.cycle(WAYS))))
def test_a_loss_is_refused_with_one_code_that_outlasts_other_applies(stack_for, name, approved):
    stack, change = stack_for(auto_approve), REFUSE[name]
    address = change.destroys[0]
    with stack.trying(change):
        planned = ok(stack.shim("plan", "-out=saved"))
        stack.write({"saved.json": stack.shown("saved")})
        checks = [ok(stack.tfshim("check", plan), 77) for plan in ("saved", "saved.json")]
        of_file, of_text = (code_in(done.stdout + done.stderr) for done in checks)
        codes = {
            "plan": code_in(planned.stderr),
            "apply -auto-approve": refused(stack, auto_approve, address),
            "apply PLAN": refused(stack, lambda _: stack.shim("apply", "saved"), address),
            "check PLAN": of_file,
        }
    assert codes == dict.fromkeys(codes, of_file)

    # The text does not name its state, so its code is another, which apply must take too.
    serial = stack.state()["serial"]
    stack.write({f"{name}.tf": f'resource "aws_sns_topic" "{name}" {{\n  name = "{name}"\n}}\n'})
    ok(auto_approve(stack))
    assert stack.state()["serial"] > serial
    with stack.trying(change):
        assert_applied(approved(stack, TFSHIM_APPROVE=of_text), change)


def test_a_code_does_not_approve_the_tables_next_replacement(stack_for, tmp_path):
    stack, first = stack_for(saved_plan), REFUSE["hash-key"]
    with stack.trying(first):
        code = refused(stack, saved_plan, TABLE)
        assert_applied(stack.shim("apply", "-no-color", "saved", TFSHIM_APPROVE=code), first)
    with stack.trying(Change({'"customer_id"': '"basket_id"'})):
        for apply, home in itertools.product(WAYS, (stack.env["TFSHIM_HOME"], None)):
            home = home or str(tmp_path / apply.__name__)
            assert refused(stack, apply, TABLE, TFSHIM_APPROVE=code, TFSHIM_HOME=home) != code


@both_ways
def test_a_tainted_table_is_refused(stack_for, apply):
    stack = stack_for(apply)
    ok(stack.bare("taint", TABLE))
    try:
        refused(stack, apply, TABLE)
    finally:
        ok(stack.bare("untaint", TABLE))


def test_every_type_of_the_provider_has_a_label(stack_for):
    schemas = json.loads(ok(stack_for(auto_approve).bare("providers", "schema", "-json")).stdout)
    (aws,) = (s for name, s in schemas["provider_schemas"].items() if name.endswith("/aws"))
    labels = Path(tfshim.__file__).parent / "guard" / "types" / "aws.txt"
    labelled = {word for line in labels.read_text().splitlines() for word in line.split()[:1]}
    assert len(aws["resource_schemas"]) > 1500
    assert sorted(aws["resource_schemas"].keys() - labelled) == []


def test_an_object_that_exists_already_is_adopted_as_advised(tmp_path):
    group = 'resource "aws_cloudwatch_log_group" "a" {\n  for_each = toset(["x"])\n'
    group += '  name = "taken"\n}\n'
    with cloud() as access:
        stack = Stack(tmp_path, "advice", *access, files=group)
        ok(stack.bare("state", "rm", "aws_cloudwatch_log_group.a"))
        said = ok(auto_approve(stack), 1).stderr
        stack.write({"import.tf": said[said.index("import {") :].replace('"ID"', '"taken"')})
        assert "1 imported" in ok(auto_approve(stack)).stdout
        stack.assert_clean()
