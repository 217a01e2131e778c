import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, Ended, ran
from tfshim.errors import ShimError

BUG = "; this is a bug in Terraform and should be reported"
LEFTOVER = "leftover module module.gone in state that should have been removed" + BUG
ORPHAN = "orphan resource t.a still has a non-empty state after apply" + BUG
CONFIG = {"main.tf": 'module "kept" {\n  source = "./kept"\n}\n', "kept/main.tf": "", "p": "PK"}
HARMLESS = ["module.kept.t.z", "t.z"]
CLEAN = state_of("t.a", empty=HARMLESS)
LITTERED = state_of("t.a", empty=["module.gone.t.a", *HARMLESS])
ALIVE = state_of("module.gone.t.a")
PRUNED = "pruned the empty entries that 0.12.19 left in module.gone (backup)"
APPLIED = "\nApply complete! Resources: 0 added, 0 changed, 0 destroyed.\n"


@pytest.mark.parametrize(
    ("line", "error", "ending"),
    [
        ("apply -no-color", LEFTOVER, APPLIED),
        ("apply -no-color p", ORPHAN, APPLIED),
        (
            "destroy",
            LEFTOVER,
            "\x1b[0m\x1b[1m\x1b[32m\nDestroy complete! Resources: 0 destroyed.\x1b[0m\n",
        ),
    ],
)
def test_pruned_after_the_failure(case, line, error, ending):
    apply = case("0.12.19", line, CONFIG)
    ended = apply.wrapped((ran(1, error), {STATE: LITTERED}))
    assert ended == Ended(0, [line], [PRUNED], ending, (STATE,))
    assert apply.box.state()["resources"] == CLEAN["resources"]


def test_pruned_before_the_apply(case):
    apply = case("0.12.19", "apply", CONFIG | {STATE: LITTERED}, TFSHIM_GUARD="off")
    note = "pruned the empty entries of removed module.gone (backup)"
    assert apply.wrapped(ran()) == Ended(0, ["apply"], [note], changed=(STATE,))
    assert apply.box.state()["resources"] == CLEAN["resources"]


def test_another_error_stands(case):
    ended = case("0.12.19", "apply", CONFIG).wrapped(
        (ran(1, LEFTOVER, "Denied"), {STATE: LITTERED})
    )
    said = [f"Error: {LEFTOVER}", "Error: Denied", f"{PRUNED}; the other errors stand"]
    assert ended == Ended(1, ["apply"], said, changed=(STATE,))


@pytest.mark.parametrize(
    ("version", "line", "state", "note"),
    [
        (
            "0.12.19",
            "apply -no-color",
            CLEAN,
            "the apply is complete; 0.12.19's error about leftovers was false",
        ),
        *(
            (
                version,
                line,
                ALIVE,
                "the targeted apply is complete, and the error about module.gone was false: "
                "it still exists, outside the targets, until an apply without -target",
            )
            for version, line in [
                ("0.12.0", "apply -no-color -target=t.a"),
                ("0.12.10", "apply -no-color p"),
            ]
        ),
    ],
)
def test_a_false_error_is_dropped(case, version, line, state, note):
    ended = case(version, line, CONFIG | {STATE: state}).wrapped(ran(1, LEFTOVER))
    assert ended == Ended(0, [line], [note], APPLIED)


@pytest.mark.parametrize(
    ("version", "files", "error", "reason"),
    [
        (
            "0.12.19",
            {STATE: ALIVE},
            LEFTOVER,
            "module.gone still has objects in state. Apply again to remove them.",
        ),
        (
            "0.12.19",
            {STATE: LITTERED, "broken.tf": 'module "gone" {{'},
            ORPHAN,
            "cannot read the configuration of module.gone. Run `init`.",
        ),
        (
            "0.12.10",
            {STATE: ALIVE},
            LEFTOVER,
            "this apply had no -target, so the error is not the known false one.",
        ),
    ],
)
def test_gives_up_without_proof(case, version, files, error, reason):
    apply = case(version, "apply", CONFIG | files)
    with pytest.raises(ShimError) as raised:
        apply.wrapped(ran(1, error))
    assert (str(raised.value), apply.box.state()) == (reason, files[STATE])


@pytest.mark.parametrize(
    ("version", "line", "ended"),
    [
        ("0.12.19", "apply p", ran()),
        ("0.12.19", "apply -auto-approve", ran()),  # under the guard
        ("0.12.19", "apply p", ran(1, "Denied")),
        ("0.12.19", "apply p", ran(1, f"Denied\n\n{LEFTOVER}")),
        ("0.12.19", "apply p", ran(1, LEFTOVER, interrupted=True)),
        ("0.12.19", "plan", ran(1, LEFTOVER)),
        ("0.12.10", "apply p", ran(1, ORPHAN)),
        ("0.12.10", "apply p", ran(1, LEFTOVER, "Denied")),
        ("0.12.11", "apply p", ran(1, LEFTOVER)),
        ("0.12.18", "apply p", ran(1, LEFTOVER)),
        ("0.12.20", "apply p", ran(1, LEFTOVER)),
        ("0.12.19", "apply p", ran(2, LEFTOVER)),
        ("0.12.10", "apply", ran()),
    ],
)
def test_left_alone(case, version, line, ended):
    alike = case(version, line, CONFIG | {STATE: LITTERED})
    assert alike.wrapped(ended) == alike.unwrapped(ended)


@pytest.mark.parametrize("version", ["0.12.19", NEW])
def test_repaired_on_any_release(case, version):
    expected = "the state has empty entries of removed module.gone", CLEAN["resources"]
    assert case(version, "plan", CONFIG | {STATE: LITTERED}).repaired() == expected


@pytest.mark.parametrize(
    "files", [{STATE: CLEAN}, {STATE: ALIVE}, {STATE: LITTERED, "broken.tf": 'module "gone" {{'}]
)
def test_not_found(case, files):
    assert case("0.12.19", "plan", CONFIG | files).findings() == []
