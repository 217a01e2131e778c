import itertools
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from tests.builders import binary_of, call_of
from tests.sandbox import ok
from tfshim.guard import plan_json, reading
from tfshim.output import plan_text
from tfshim.plans import plan


def recording(name):
    return Path(__file__).with_name("plans").joinpath(name).read_bytes()


def destroyed(changes):
    return sorted((c.address, c.action) for c in changes if c.destroys)


OLD = binary_of("0.11.14")


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_text_and_json_agree_despite_false_lines(version):
    text = plan_text.read(recording(f"{version}-plan.txt"), binary_of(version))
    exact = plan_json.read(plan.document(recording(f"{version}-plan.json")))[0]
    assert text.complete and destroyed(text.changes) == destroyed(exact)
    assert {c.forcing for c in text.changes if c.address == "random_pet.replaced"} == {("keepers",)}


def test_they_give_the_same_reasons():
    text = plan_text.read(recording("1.15.5-plan.txt"), binary_of("1.15.5"))
    exact = plan_json.read(plan.document(recording("1.15.5-plan.json")))[0]
    reasons = [
        {(c.address, c.reason) for c in each if c.action == "delete"}
        for each in (text.changes, exact)
    ]
    assert reasons[0] == reasons[1] and len({reason for _, reason in reasons[0]}) > 2


def test_the_event_stream_agrees_too():
    exact = plan_json.read(plan.document(recording("1.15.5-plan.json")))[0]
    sent = plan_text.read(recording("1.15.5-plan.jsonl"), binary_of("1.15.5"), True).changes
    assert destroyed(c for c in sent if c.action in ("delete", "replace")) == destroyed(exact)


@given(st.lists(st.integers(1, 4000), max_size=9))
def test_the_pieces_that_it_comes_in_make_no_difference(cuts):
    printed, text = recording("1.15.5-plan.txt"), plan_text.PlanText(binary_of("1.15.5"))
    whole = plan_text.read(printed, binary_of("1.15.5"))
    for start, end in itertools.pairwise([0, *sorted(set(cuts)), len(printed)]):
        text.feed(printed[start:end] or b"\n")
    assert (text.changes, text.to_destroy, text.ids) == (whole.changes, whole.to_destroy, whole.ids)


def test_a_key_cannot_change_the_verb_of_its_heading():
    line = rb'  # t.a["x\"] will be created due to "] will be destroyed'
    assert [c.action for c in plan_text.read(line, binary_of("1.15.5")).changes] == ["delete"]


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
        text = plan_text.read(b"\n".join(lines), OLD)
        gone = {(c.address, c.action, c.tainted) for c in text.changes if c.action != "create"}
        return gone, text.to_destroy

    before, _ = found()
    for at, line in injections:
        lines.insert(at, line)
    assert found()[0] >= before and found()[1] == 8 and len(before) == 9


def test_on_0_11_a_deposed_mark_excuses_only_an_object_that_stays(here):
    here.write('resource "t" "stays" {}\nresource "t" "both" {}')
    said = b"  - t.stays (deposed)\n  - t.gone (deposed)\n-/+ t.both (deposed)\nPlan: 3 to destroy"
    found = reading.printed(call_of("0.11.14", "apply"), plan_text.read(said, OLD)).changes
    assert [bool(change.deposed) for change in found] == [True, False, False]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ({"exit": 0}, 77),
        ({"exit": 0, "stdout": "something new\n"}, 77),
        ({"exit": 0, "stdout": "Error: it went to stdout\n"}, 1),
        ({"exit": 0, "stdout": "Plan: 0 to add, 0 to change, 1 to destroy.\n"}, 77),
        ({"exit": 0, "stdout": "No changes. \n", "stderr": "Error: Failed to read\n"}, 1),
        ({"exit": 3}, 3),
    ],
)
def test_a_plan_that_failed_or_cannot_be_read_is_never_applied(box, answer, status):
    box.standin("1.15.9", {"plan": answer, "show": {"exit": 1}, "apply": {}})
    ok(box.shim("apply", "-auto-approve"), status)
    assert "apply" not in [call["command"] for call in box.calls()]


@pytest.mark.parametrize(("verb", "status"), [("created", 0), ("destroyed", 77)])
def test_behind_an_unknown_wrapper_the_command_runs_untouched_or_not_at_all(box, verb, status):
    text = f"  # t.a will be {verb}\nPlan: 1 to add, 0 to change, {status // 77} to destroy.\n"
    box.standin("1.15.9", {"plan": {"stdout": text}, "apply": {}})
    assert ok(box.shim("apply", "-auto-approve"), status).stdout == ""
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
    box.standin("1.99.0", {"plan": {"stdout": text}, "show": {"exit": 1}, "apply": {}})
    box.env["TFSHIM_GUARD_SAVED_PLANS"] = "false"
    ok(box.write({"saved": "PK"}).shim("apply", *line.split()), 77 * first.startswith("plan"))
    assert " ".join(box.calls()[0]["argv"]).startswith(first)


@pytest.mark.parametrize(
    "damage",
    [
        (b'"delete"', b'"dissolve"'),
        (b'"errored":false', b'"errored":true'),
        (b'"keepers"', b'"deep": ' + b"[" * 5000 + b"]" * 5000 + b', "keepers"'),
    ],
    ids=["an unknown action", "a failed plan", "deep nesting"],
)
def test_json_that_cannot_be_judged_never_passes(box, damage):
    box.write({"plan.json": recording("1.15.5-plan.json").replace(*damage, 1)})
    assert "plan.json: " in ok(box.tfshim("check", "plan.json"), 1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_from_powershell(box, encoding):
    clean = recording("1.15.5-plan.json")
    box.write({"clean": clean, "saved": (clean.decode() + "\r\n").encode(encoding)})
    assert ok(box.tfshim("check", "saved"), 77).stdout == box.tfshim("check", "clean").stdout
