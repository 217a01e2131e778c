"""Refactorings in which equal attributes are not enough."""

import json
import random

import pytest

from integration.test_moves import module, moves, resource
from tests.sandbox import ok

VERSIONS = ["0.12.31", "1.15.5"]
CLEAN = {"add": 0, "change": 0, "destroy": 0}
IGNORING = "lifecycle {\n ignore_changes = [triggers]\n}"


@pytest.mark.parametrize("version", VERSIONS)
def test_a_rename_under_ignore_changes(on, version):
    project = on(version).applied(resource("a", '"old"', IGNORING))
    assert moves(project.write(resource("b", '"new"', IGNORING)), "--apply")["after"] == CLEAN
    project.assert_clean()


@pytest.mark.parametrize("version", VERSIONS)
def test_twins_in_renamed_modules(on, version):
    def calls(*names):
        text = 'module "{}" {{\n  source = "./m"\n  v = "{}"\n}}\n'.format
        return "".join(text(name, value) for name, value in zip(names, "12", strict=True))

    inside = 'variable "v" {}\n' + resource("own", "var.v") + resource("twin", 0, "count = 2")
    project = on(version).applied({"main.tf": calls("a", "b"), "m/main.tf": inside})
    before = project.ids()
    project.write(calls("z", "y")).init()
    if not project.before("1.1"):
        moves(project, "--write")
        assert project.read("moved.tf").count(b"moved {") == 2
        (project.dir / "moved.tf").unlink()
    moves(project, "--apply")
    renamed = {n.replace(".a.", ".z.").replace(".b.", ".y."): i for n, i in before.items()}
    assert project.ids() == renamed


def network(names, repeat):
    """Route tables that are alike, and links that tie each to a subnet."""
    each, at = (
        ("each.key", "each.key")
        if repeat == "for_each"
        else ("local.names[count.index]", "count.index")
    )
    repeat += " = toset(local.names)" if repeat == "for_each" else " = length(local.names)"
    ends = f'"${{null_resource.subnet[{at}].id}} ${{null_resource.table[{at}].id}}"'
    blocks = (("subnet", each), ("table", 0), ("link", ends))
    return f"locals {{\n  names = {json.dumps(list(names))}\n}}\n" + "".join(
        resource(*b, repeat) for b in blocks
    )


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("order", ["cab", "abc"])
def test_look_alikes_are_told_apart_by_their_dependants(on, version, order):
    project = on(version).applied(network(order, "count"))
    before = project.ids()
    assert moves(project.write(network(order, "for_each")), "--apply")["after"] == CLEAN
    assert project.ids() == {f'{n[:-3]}["{order[int(n[-2])]}"]': i for n, i in before.items()}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_shifted_list_with_dependants(on, version):
    project = on(version).applied(network("abcd", "count")).write(network("acd", "count"))
    before = project.ids()
    assert (
        "tfshim moves" in ok(project.shim("apply", "-auto-approve", TFSHIM_PROTECT="*"), 77).stderr
    )
    if not project.before("1.1"):
        assert "--apply" in ok(project.tfshim("moves", "--write"), 1).stderr
    project.write({"saved": ok(project.tfshim("moves")).stdout})
    found = moves(project, "--from", "saved", "--apply")
    assert found["after"] == CLEAN | {"destroy": 3}
    assert {left["address"][-3:] for left in found["destroyed"]} == {"[1]"}
    ok(project.bare("apply", "-auto-approve"))
    assert sorted(project.ids().values()) == sorted(i for n, i in before.items() if "[1]" not in n)


def data(name, value, repeat=""):
    return f'resource "terraform_data" "{name}" {{\n  {repeat}\n  input = {value}\n}}\n'


def test_a_shift_of_updates_and_a_pair_that_is_updated(on):
    listed = lambda *names: data("l", f"{json.dumps(names)}[count.index]", f"count = {len(names)}")  # noqa: E731
    project = on("1.15.5").applied(listed("a", "b", "c"))
    before = project.ids()
    moves(project.write(listed("new", "a", "b", "c")), "--apply")
    assert project.ids() == {f"terraform_data.l[{int(n[-2]) + 1}]": i for n, i in before.items()}
    project = on("1.15.5").applied(data("a", 1)).write(data("b", 2))
    assert "updates input" in ok(project.tfshim("moves")).stdout


def test_changed_values_are_no_shift(on):
    sized = lambda start: data("l", f"count.index + {start}", "count = 3")  # noqa: E731
    assert moves(on("1.15.5").applied(sized(1)).write(sized(2)))["moves"] == []


def random_configuration(rng, items, names):
    """Each item is one object, with its own value or one that names another's id."""
    root, modules, places = "", {}, {}
    for name, (value, parent) in zip(names, items, strict=True):
        text = f'"{value}"' if parent not in places else f'"{value} ${{{places[parent]}}}"'
        shape = rng.choice(["plain", "count", "for_each", "module"])
        if shape == "module":
            inner = 'variable "v" {}\noutput "id" {\n value = null_resource.r.id\n}\n'
            inner += resource("r", "var.v")
            modules[f"{name}/main.tf"], place = inner, f"module.{name}"
            root += module(name, f"v = {text}")
        else:
            repeat, key = {
                "count": ("count = 1", "[0]"),
                "for_each": ("for_each = {k = 1}", '["k"]'),
            }.get(shape, ("", ""))
            root, place = root + resource(name, text, repeat), f"null_resource.{name}{key}"
        places[value] = f"{place}.id"
    return {"main.tf": root, **modules}


@pytest.mark.parametrize("seed", range(4))
def test_random_refactorings_have_no_wrong_pair(on, seed):
    rng = random.Random(seed)
    items = [(f"v{n}", rng.choice([None, f"v{rng.randrange(n or 1)}"])) for n in range(10)]
    project = on(VERSIONS[seed % 2]).applied(
        random_configuration(rng, items, [f"old{n}" for n in range(10)])
    )
    leaves = [item for item in items if item[0] not in {parent for _, parent in items}]
    gone = rng.sample(leaves, 2)
    kept = [item for item in items if item not in gone] + [("added", None), ("more", "v0")]
    names = rng.sample([f"new{n}" for n in range(10)], 10)
    found = moves(project.write(random_configuration(rng, kept, names)).init())
    owner = dict(zip(names, kept, strict=True))

    def name(place):
        return place.split(".")[1].partition("[")[0]

    assert all(items[int(name(m["from"])[3:])] == owner[name(m["to"])] for m in found["moves"])
    assert len(found["moves"]) == 8 and len(found["destroyed"]) == 2


def test_an_object_that_its_new_provider_does_not_find_is_not_paired(on):
    block = 'resource "local_file" "{}" {{\n  filename = "f"\n  content = "c"\n  {}\n}}\n'.format
    other = 'provider "local" {\n  alias = "other"\n}\n'
    project = (
        on("1.15.5").applied(block("a", "")).write(other + block("b", "provider = local.other"))
    )
    assert len(moves(project, "--", "-refresh=false")["moves"]) == 1
    (project.dir / "f").unlink()
    assert moves(project, "--", "-refresh=false")["moves"] == []
    project.write({"list": "local_file.a local_file.b"})
    ok(project.tfshim("moves", "--from", "list", "--apply", "--", "-refresh=false"), 77)


@pytest.mark.parametrize("count", [2, 40])
def test_the_plans_grow_with_the_depth_and_not_with_the_objects(on, count):
    def layers(prefix):
        values = ("count.index", *(f"null_resource.{prefix}{n}[count.index].id" for n in range(2)))
        return "".join(
            resource(f"{prefix}{n}", v, f"count = {count}") for n, v in enumerate(values)
        )

    done = ok(on("1.15.5").applied(layers("a")).write(layers("b")).tfshim("moves"))
    assert done.stderr.splitlines()[-1] == f"tfshim: Plan 4, on a copy with {3 * count} moves"


def test_an_object_does_not_go_to_another_key_that_is_still_there(on):
    def sized(dev, prod):
        return resource("r", "each.value", f"for_each = {{dev = {dev}, prod = {prod}}}")

    assert moves(on("1.15.5").applied(sized(1, 2)).write(sized(2, 3)))["moves"] == []


def test_a_given_swap_that_leads_to_a_destruction_is_refused(on):
    project = on("1.15.5").applied(resource("a", 1) + resource("b", 2)).write(resource("b", 1))
    project.write({"list": "null_resource.a null_resource.b\nnull_resource.b null_resource.a"})
    ok(project.tfshim("moves", "--from", "list", "--apply"), 77)
