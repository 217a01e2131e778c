from hypothesis import given, strategies as st

from tfshim.invocation.address import parse
from tfshim.moves.pairing import Candidate, pair

ID = {"id": True}


def old(name, **values):
    return Candidate(parse(f"t.{name}"), {"id": name, **values})


def new(name, unknown=ID, **values):
    return Candidate(parse(f"t.{name}"), values, unknown)


def names(destroyed, created):
    return [(p.source.name, p.destination.name) for p in pair(destroyed, created).pairs]


@given(st.permutations(range(6)))
def test_position_is_no_guide(order):
    found = names(
        [old(f"a{n}", v=f"{n}") for n in range(6)], [new(f"b{n}", v=f"{n}") for n in order]
    )
    assert sorted(found) == [(f"a{n}", f"b{n}") for n in range(6)]


def test_twins_and_objects_without_evidence_are_ambiguous():
    for destroyed, created in (
        ([old("a", v=1), old("b", v=1)], [new("c", v=1)]),
        ([old("a", v=1)], [new("b", v=1), new("c", v=1)]),
        ([old("a", v=None)], [new("b", v=None)]),
        ([old("a", v=1, w=2)], [new("b", v=1, w=2), new("c", ID | {"w": True}, v=1)]),
    ):
        assert pair(destroyed, created).pairs == [] != pair(destroyed, created).ambiguous


def test_a_dependant_that_fits_many_waits_for_a_later_round():
    destroyed = [old("root", v=1, w=None), old("leaf", v=1, w="x")]
    created = [new("root2", v=1, w=None), new("leaf2", ID | {"w": True}, v=1)]
    assert names(destroyed, created) == [("root", "root2")]


def test_a_removed_attribute_or_key_or_another_type_is_a_difference():
    assert names([old("a", v=1, w=2)], [new("b", v=1, w=None)]) == []
    assert names([old("a", tags={"x": "1", "y": "2"})], [new("b", tags={"x": "1"})]) == []
    assert names([old("a", v=1)], [Candidate(parse("u.b"), {"v": 1}, ID)]) == []


def test_empty_equals_unset_and_sets_with_unknown_parts_have_no_order():
    disks = [{"size": 1, "id": "x"}, {"size": 2, "id": "y"}]
    planned = new(
        "b", ID | {"disk": [ID, ID], "tags": {}}, disk=[{"size": 2}, {"size": 1}], tags=None
    )
    (found,) = pair([old("a", disk=disks, tags={})], [planned]).pairs
    assert found.evidence == ("disk",)
