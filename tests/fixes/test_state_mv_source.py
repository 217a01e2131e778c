import pytest

from tests.builders import ids, state_of
from tests.fixes.helpers import NEW, STATE, Ended, ran, with_each

WHOLE = "Invalid target address\n\nCannot move t.a: the target must also be a whole resource."
ABSENT = "Invalid source address\n\nThe current state does not contain t.a[0]."
FOR_EACH = 'resource "t" "a" {\n  for_each = var.x\n}\n'
STRANDED = with_each(state_of("t.a"), "map")


@pytest.mark.parametrize(
    ("source", "stored", "error"),
    [("t.a", "t.a[0]", WHOLE), ("t.a", 't.a["k"]', WHOLE), ("t.a[0]", "t.a", ABSENT)],
)
@pytest.mark.parametrize("version", ["0.12.31", NEW])
def test_moved_as_it_is_stored(case, version, source, stored, error):
    move = case(version, f"state mv {source} t.b[1]", {STATE: state_of(stored, writer=version)})
    assert move.wrapped(ran(1, error), ran()) == Ended(
        0,
        [f"state mv {source} t.b[1]", f"state mv {stored} t.b[1]"],
        [f"{source} is stored as {stored}; moving that"],
    )


def test_0_12_cannot_name_a_stranded_instance_so_the_shim_moves_it(case):
    line = 'state mv -backup=b t.a[0] t.a["k"]'
    move = case("0.12.31", line, {STATE: STRANDED})
    assert move.wrapped(ran(1, ABSENT)) == Ended(
        0,
        [line],
        ["moved the instance of t.a that had lost its index"],
        'Move "t.a" to "t.a[\\"k\\"]"\nSuccessfully moved 1 object(s).\n',
        ("b", STATE),
    )
    assert (ids(move.box.state()), move.box.state("b")) == ({'t.a["k"]': "t.a"}, STRANDED)


@pytest.mark.parametrize(
    ("version", "operands", "stored", "ended"),
    [
        (NEW, "t.a t.b[1]", ["t.a[0]"], ran()),
        (NEW, "t.a t.b[1]", ["t.a[0]", "t.a[1]"], ran(1, WHOLE)),
        (NEW, "t.a t.b[1]", ["t.a[0]"], ran(1, WHOLE, "Error releasing the state lock")),
        (NEW, "t.a module.m", ["t.a[0]"], ran(1, WHOLE)),
        (NEW, "t.a t.b t.c", ["t.a[0]"], ran(1, WHOLE)),
        (NEW, "t.a[1] t.b", ["t.a"], ran(1, ABSENT)),
        (NEW, "t.a[0] t.b", ["t.a[1]"], ran(1, ABSENT)),
        (NEW, "t.a[0] t.b", ["t.other"], ran(1, ABSENT)),
        ("0.11.14", "t.a t.b[1]", ["t.a[0]"], ran(1, WHOLE)),
        (NEW, "t.a[ t.b", ["t.a[0]"], ran(1, WHOLE)),
        (NEW, "t.a t.b[", ["t.a[0]"], ran(1, WHOLE)),
        (NEW, "t.a t.b[1]", ["t.a", "t.a[0]"], ran(1, WHOLE)),
    ],
)
def test_left_alone(case, version, operands, stored, ended):
    alike = case(version, f"state mv {operands}", {STATE: state_of(*stored)})
    assert alike.wrapped(ended) == alike.unwrapped(ended)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (STRANDED, {"t.a[0]": "t.a"}),
        (state_of("t.a", "t.a[1]"), {"t.a[0]": "t.a", "t.a[1]": "t.a[1]"}),
    ],
)
def test_repaired(case, state, expected):
    problem, resources = case("0.12.31", "plan", {"main.tf": FOR_EACH, STATE: state}).repaired()
    assert problem == "the first instance of t.a has lost its index"
    assert ids(state | {"resources": resources}) == expected


@pytest.mark.parametrize(
    ("config", "state"),
    [
        (FOR_EACH, state_of("t.a")),
        (FOR_EACH, state_of("t.a", "t.a[0]")),
        ('resource "t" "a" {}\n', STRANDED),
        (FOR_EACH, state_of("t.a[1]")),
    ],
)
def test_not_found(case, config, state):
    assert case("0.12.31", "plan", {"main.tf": config, STATE: state}).findings() == []
