import pytest

from tests.fixes.helpers import NEW, Ended, ran

OLD = {"TFSHIM_WRITTEN_FOR": "0.11"}
LISTED = "t.a[0]\nt.b[2]\nt.b[10]\nmodule.m.t.c\n"


def test_listed_as_before(case):
    note = "listed this in 0.11's order, with no index for a `count = 1`"
    assert case(NEW, "state list", **OLD).wrapped(ran(stdout=LISTED)) == Ended(
        0, ["state list"], [note], "module.m.t.c\nt.a\nt.b[2]\nt.b[10]\n"
    )


def test_an_address_may_match_nothing(case):
    ended = case(NEW, "state list t.x", **OLD).wrapped(ran(1, "Unknown resource"))
    assert ended == Ended(0, ended.runs, ["nothing matches, which the script expects to succeed"])


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("state list t.a[0]", ran(stdout="t.a[0]\n")),
        ("state list -id=1", ran(stdout="t.a[0]\n")),
        ("state list", ran(stdout="Acquiring state lock.\nt.a[0]\n")),
        ("state list", ran(stdout="t.a[0]\nt.a[1]\n")),
        ("state list t.x t.a", ran(1, "Unknown resource")),
        ("state list t.x", ran(1, "No state file was found")),
    ],
)
def test_left_as_it_was_printed(case, line, reply):
    alike = case(NEW, line, **OLD)
    assert alike.wrapped(reply) == alike.unwrapped(reply)._replace(stdout=reply.stdout.decode())


@pytest.mark.parametrize(
    ("version", "written_for"), [(NEW, ""), (NEW, "0.12"), ("0.11.14", "0.11")]
)
def test_left_alone(case, version, written_for):
    assert case(version, "state list", TFSHIM_WRITTEN_FOR=written_for).fix is None
