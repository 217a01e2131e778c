import pytest

from tests.builders import ids, state_of
from tests.fixes.helpers import STATE, Ended, ran, with_each

NO_TARGET = (
    "Invalid target address\n\nCannot move to t.b[0]: t.b does not exist in the current state."
)
FILES = {STATE: state_of("t.a", writer="0.12.0")}
WRONG_EACH = {STATE: with_each(state_of('t.a["k"]'), "list")}


@pytest.mark.parametrize(("version", "target"), [("0.12.17", "t.b[0]"), ("0.12.0", "module.m.t.a")])
def test_moved_by_the_shim(case, version, target):
    move = case(version, line := f"state mv -backup=b t.a {target}", FILES)
    assert move.wrapped(ran(1, NO_TARGET)) == Ended(
        0,
        [line],
        [f"Terraform {version} cannot move to a new address, so tfshim did it"],
        f'Move "t.a" to "{target}"\nSuccessfully moved 1 object(s).\n',
        ("b", STATE),
    )
    assert (ids(move.box.state()), move.box.state("b")) == ({target: "t.a"}, FILES[STATE])


def test_a_dry_run_writes_nothing(case):
    ended = case("0.12.17", "state mv -dry-run t.a t.b[0]", FILES).wrapped(ran(1, NO_TARGET))
    assert (ended.status, ended.stdout, ended.changed) == (0, 'Would move "t.a" to "t.b[0]"\n', ())


@pytest.mark.parametrize(
    ("target", "each"), [('t.a["k"]', "list"), ("t.a", "list"), ("t.a[1]", "map")]
)
def test_each_is_corrected_after_a_move(case, target, each):
    move = case("0.12.21", line := f"state mv t.a[0] {target}", {STATE: state_of("t.a[0]")})
    note = f"brought `each` and dependencies in line with the move to {target}"
    ended = move.wrapped((ran(), {STATE: with_each(state_of(target), each)}))
    assert ended == Ended(0, [line], [note], changed=(STATE,))
    assert move.box.state()["resources"] == state_of(target)["resources"]


@pytest.mark.parametrize(
    ("version", "operands", "files", "ended"),
    [
        ("0.12.21", "t.old t.a", FILES, ran()),
        ("0.12.21", '-dry-run t.a[0] t.a["k"]', WRONG_EACH, ran()),
        ("0.12.21", 't.a[0] t.a["k"]', WRONG_EACH, ran(1, "Invalid source address")),
        ("0.12.21", 't.a[0] t.a["k"]', WRONG_EACH, ran(interrupted=True)),
        ("0.12.22", 't.a[0] t.a["k"]', WRONG_EACH, ran()),
        ("0.12.17", "t.a t.b[0]", FILES, ran(1, NO_TARGET, "Error releasing the state lock")),
        ("0.12.17", "t.a", FILES, ran(1, NO_TARGET)),
        ("0.11.14", "t.a t.b[0]", FILES, ran(1, NO_TARGET)),
        ("0.12.17", "t.a[ t.b[0]", FILES, ran(1, NO_TARGET)),
        ("0.12.17", "t.a t.b[", FILES, ran(1, NO_TARGET)),
    ],
)
def test_left_alone(case, version, operands, files, ended):
    alike = case(version, f"state mv {operands}", files)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
