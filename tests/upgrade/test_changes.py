import json

import msgspec
import pytest

from tfshim.plans.plan import Values
from tfshim.upgrade import causes, changes
from tfshim.upgrade.changes import Change, Leaf

PRINTED = b"""t.fake: Refreshing state... (ID: 1)

Terraform will perform the following actions:

-/+ t.a (new resource required)
      id:                  "1" => <computed> (forces new resource)
      path:                "/real/x" => "/copy/real/x" (forces new resource)
      tags.Name:           "a" => "b \\"=> c"

  ~ module.m.t.b[1]
      rule.123.port:       "" => "443"
      rule.77.port:        "80" => "0"
      secret:              <sensitive> => <sensitive> (attribute changed)

  + t.c
      size:                "3"
      owner:               "${t.a.id}"

 <= data.t.d
      id:                  <computed>

  - t.e
"""
OLD = {change.key: change for change in changes.of_legacy_text(PRINTED, "/copy")}


def change(address, action, before, after, unknown=(), forcing=()):
    raw = (msgspec.Raw(json.dumps(v)) for v in (before, after, dict.fromkeys(unknown, True)))
    return Change(address, action, changes.leaves(Values([action], *raw), "/copy"), forcing)


@pytest.mark.parametrize(
    ("new", "beyond"),
    [
        (
            change(
                "t.a[0]", "replace", {"tags": {"Name": "a"}}, {"tags": {"Name": 'b "=> c'}}, ["arn"]
            ),
            None,
        ),
        (change("t.a", "replace", {"path": "/real/x"}, {"path": "./x"}), ["path"]),
        (change("t.a", "replace", {}, {}, ["other"], ("other",)), ["other"]),
        (change("t.a", "replace", {"tags": {"k": "v"}}, {}, forcing=("tags",)), ["tags.k"]),
        (change("t.a", "delete", {}, None), []),
        (
            change(
                "module.m.t.b[1]", "update", {"rule": [{"port": 80}]}, {"rule": [{"port": 443}]}
            ),
            None,
        ),
        (change("module.m.t.b[1]", "update", {"rule": [{"port": 80}]}, {"rule": []}), None),
        (change("module.m.t.b[1]", "update", {}, {"rule": [{"port": 22}]}), ["rule.0.port"]),
        (change("module.m.t.b[1]", "update", {"secret": "a"}, {"secret": "b"}), None),
        (change("module.m.t.b[1]", "update", {"size": 1}, {"size": 2}), ["size"]),
        (change("module.m.t.b[1]", "replace", {}, {}), []),
        (change("module.m.t.b[2]", "update", {}, {"rule": [{"port": 443}]}), ["rule.0.port"]),
        (change("t.c", "create", None, {"size": 3.0, "owner": "x", "default": True}, ["id"]), None),
        (change("t.c", "create", None, {"size": 3.5}), ["size"]),
        (change("t.e", "delete", {}, None), None),
        (change("t.e", "delete", {}, None)._replace(deposed=True), []),
        (change("t.fake", "delete", {}, None), []),
    ],
)
def test_what_the_old_release_would_not_have_done(new, beyond):
    found = changes.beyond(new, OLD.get(new.key))
    assert (found and [".".join(leaf.path) for leaf in found]) == beyond


@pytest.mark.parametrize(
    ("expression", "old", "new", "edit"),
    [
        ("var.n * 3 / 4", "1", "1.5", "floor(var.n * 3 / 4)"),
        ("floor(8 / 3) + local.half", "5", "5.5", "floor(7 / 2)"),
        ("data.t.d.rendered", "n=2", "n=2.5", "floor(5 / 2)"),
        ("true", "1", "true", '"1"'),
        ("var.n > 1", "1", "true", 'var.n > 1 ? "1" : "0"'),
        ("var.n ? a.b.c : false", "0", "false", '(var.n ? a.b.c : false) ? "1" : "0"'),
        ('"${var.n}-${var.on}"', "1-1", "1-true", 'var.on ? "1" : "0"'),
        ('"${path.module}/${4 / 2}"', "/real/2", "./2", "abspath(path.module)"),
        ('"${file("${path.module}/a")}"', "/a", "b", ""),
        ("local.loop", "a", "b", ""),
    ],
)
def test_causes(tmp_path, expression, old, new, edit):
    text = f'resource "t" "r" {{\n  rule {{\n    v = {expression}\n  }}\n}}\n'
    text += "locals {\n  half = 7 / 2\n  loop = local.loop\n}\n"
    text += 'variable "on" {\n  default = true\n}\ndata "t" "d" {\n  vars = { n = 5 / 2 }\n}\n'
    root = causes.Scope({str(tmp_path / "a.tf"): text}, str(tmp_path))
    leaf = Leaf(("rule", "0", "v"), old, new)
    assert causes.of_object(root, "t.r[0]", leaf, from_oldest=True).new == edit
    later = causes.of_object(root, "t.r[0]", leaf, from_oldest=False)
    assert (later.name, later.spot.line) == ("", 3)


def test_causes_in_json_and_in_a_count(tmp_path):
    values = {"a": '${join(",", var.a)}', "v": "${7 / 2}"}
    files = {"a.tf.json": json.dumps({"resource": {"t": {"j": values}}}, indent=1)}
    files["b.tf"] = 'resource "t" "r" {\n  count = var.on == "true" ? 1 : 0\n}\n'
    root = causes.Scope({str(tmp_path / name): text for name, text in files.items()}, str(tmp_path))
    cause = causes.of_object(root, "t.j", Leaf(("v",), "3", "3.5"), True)
    assert (cause.new, cause.spot.line) == ("floor(7 / 2)", 6)
    assert "comparison" in causes.of_object(root, "t.r[0]", None, True).name


def test_the_place_is_in_an_override_or_in_json_where_the_value_is(tmp_path):
    generated = json.dumps({"resource": {"t": {"j": {"a": 1, "v": "${7 / 2}"}}}}, indent=1)
    files = {"a.tf": 'resource "t" "r" {\n  v = 1\n}\n', "b.tf.json": generated}
    files["override.tf"] = '\n\nresource "t" "r" {\n  v = 2\n}\n'
    root = causes.Scope({str(tmp_path / name): text for name, text in files.items()}, str(tmp_path))
    spots = (
        causes.of_object(root, name, Leaf(("v",), "1", "2"), True).spot for name in ("t.r", "t.j")
    )
    assert [(spot.path, spot.line) for spot in spots] == [
        (str(tmp_path / "override.tf"), 4),
        (str(tmp_path / "b.tf.json"), 6),
    ]
