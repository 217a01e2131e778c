from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import call_of
from tests.sandbox import ok
from tfshim.guard import reading
from tfshim.terraform import plan, plan_text


def recording(name):
    return Path(__file__).with_name("plans").joinpath(name).read_bytes()


def destroyed(changes):
    return sorted((c.address, c.action) for c in changes if c.action != "create")


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_text_and_json_agree_despite_false_lines(version):
    text = plan_text.read(recording(f"{version}-plan.txt"))
    exact = reading._from_json(plan.decode(recording(f"{version}-plan.json")), text)
    assert text.complete and destroyed(text.changes) == destroyed(exact)
    assert {c.forcing for c in exact if c.address == "random_pet.replaced"} == {("keepers",)}


def test_the_event_stream_agrees_too():
    exact = reading._from_json(plan.decode(recording("1.15.5-plan.json")), None)
    assert destroyed(plan_text.read_events(recording("1.15.5-plan.jsonl")).changes) == destroyed(
        exact
    )


LINES = st.sampled_from(
    [
        b"Plan: 0 to add, 0 to change, 0 to destroy.",
        b"No changes. Infrastructure is up-to-date.",
        b"-/+ random_pet.replaced (tainted) (new resource required)",
        b"  + random_pet.removed",
    ]
) | st.binary(max_size=20)


@given(st.lists(st.tuples(st.integers(0, 90), LINES), max_size=5))
def test_injected_lines_never_hide_a_destruction(injections):
    lines = recording("0.11.14-plan.txt").split(b"\n")

    def found():
        text = plan_text.read(b"\n".join(lines), legacy=True)
        return {(c.address, c.action, c.tainted) for c in text.destructions}, text.to_destroy

    before, _ = found()
    for at, line in injections:
        lines.insert(at, line)
    assert found()[0] >= before and found()[1] == 8 and len(before) == 9


def test_on_0_11_a_deposed_mark_excuses_only_an_object_that_stays(here):
    here.write('resource "t" "stays" {}\nresource "t" "both" {}')
    said = b"  - t.stays (deposed)\n  - t.gone (deposed)\n-/+ t.both (deposed)\nPlan: 3 to destroy"
    found = reading.changes(call_of("0.11.14", "apply"), "p", plan_text.read(said, legacy=True))
    assert [change.deposed for change in found] == [True, False, False]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ({"exit": 2, "stdout": "something new\n"}, 77),
        ({"exit": 2, "stdout": "Plan: 0 to add, 0 to change, 1 to destroy.\n"}, 77),
        ({"exit": 0, "stdout": "No changes. \n", "stderr": "Error: Failed to read\n"}, 1),
        ({"exit": 3}, 3),
    ],
)
def test_a_plan_that_failed_or_cannot_be_read_is_never_applied(box, answer, status):
    box.standin("1.15.9", {"plan": answer, "show": {"exit": 1}, "apply": {}})
    ok(box.shim("apply", "-auto-approve"), status)
    assert "apply" not in [call["command"] for call in box.calls()]


@pytest.mark.parametrize(("verb", "status"), [("created", 0), ("destroyed", 77)])
def test_a_backend_that_cannot_save_plans(box, verb, status):
    refusal = {"exit": 1, "stderr": "Error: Saving a generated plan is currently not supported\n"}
    text = f"  # t.a will be {verb}\nPlan: 1 to add, 0 to change, {status // 77} to destroy.\n"
    box.standin("1.15.9", {"plan": [refusal, {"exit": 2, "stdout": text}], "apply": {}})
    done = ok(box.shim("apply", "-auto-approve"), status)
    assert "speculative" in done.stderr and "Error" not in done.stderr and done.stdout == ""
    assert (box.calls()[-1]["argv"] == ["apply", "-auto-approve"]) is (status == 0)


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("-auto-approve -later value", "plan -later value -"),
        ("-later a -newer b -auto-approve", "plan -later a -newer b -"),
        ("-auto-approve -later saved", "apply -auto-approve -later saved"),
        ("-auto-approve -later=a missing", "apply -auto-approve -later=a missing"),
        ("-auto-approve -concise missing", "apply -auto-approve -concise missing"),
    ],
)
def test_the_value_of_an_unknown_flag_is_not_taken_for_a_plan_file(box, line, first):
    text = "  # t.a will be destroyed\nPlan: 0 to add, 0 to change, 1 to destroy.\n"
    box.standin("1.99.0", {"plan": {"exit": 2, "stdout": text}, "show": {"exit": 1}, "apply": {}})
    ok(box.write({"saved": "PK"}).shim("apply", *line.split()), 77 * first.startswith("plan"))
    assert " ".join(box.calls()[0]["argv"]).startswith(first)
