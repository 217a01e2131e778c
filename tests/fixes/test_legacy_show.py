import json

import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, Ended, ran

OLD = {"TFSHIM_WRITTEN_FOR": "0.11"}
DID = "printed this as Terraform 0.11 did"
HID = DID + ", but with key hidden as sensitive. Use an output, or `show -json`"
VALUES = {
    "id": "i",
    "on": True,
    "none": None,
    "rule": [{"port": 22, "key": "SECRET"}],
    "key": "SECRET",
}
MARKS = {"key": True, "rule": [{"key": True}]}


def entry(name, index=None, **more):
    return {"mode": "managed", "type": "t", "name": name, "index": index} | more


def showing(*resources, **more):
    document = {"values": {"root_module": {"resources": resources}}} if resources else more
    return {"show -json": {"stdout": json.dumps(document)}}


def test_one_object(case):
    shown = showing(entry("a", 0, values=VALUES | {"rule": [{"port": 22}]}, sensitive_values=MARKS))
    text = "id          = i\nkey         = <sensitive>\non          = true\nrule.#      = 1\n"
    assert case(NEW, "state show t.a", {}, shown, **OLD).wrapped() == Ended(
        0, [], [HID], text + "rule.0.port = 22\n"
    )


def test_an_older_release_has_the_schema_say_what_is_sensitive(case):
    nested = {"rule": {"block": {"attributes": {"key": {"sensitive": True}}}}}
    block = {"attributes": {"key": {"sensitive": True}, "id": {}}, "block_types": nested}
    schemas = {"provider_schemas": {"p": {"resource_schemas": {"t": {"block": block}}}}}
    answers = showing(entry("a", values=VALUES, sensitive_values={}, tainted=True))
    answers["providers schema"] = {"stdout": json.dumps(schemas)}
    expected = "t.a: (tainted)\n  id = i\n  key = <sensitive>\n  on = true\n  rule = <sensitive>\n"
    assert case("1.4.5", "show", {}, answers, **OLD).wrapped().stdout == expected


def change(actions, before, after, **more):
    sides = {"before_sensitive": {}, "after_sensitive": {}, "before": before, "after": after}
    return entry("a", change={"actions": actions} | sides | more)


@pytest.mark.parametrize(
    ("planned", "text"),
    [
        (change(["no-op"], {}, {}), "This plan does nothing."),
        (change(["delete"], VALUES, None) | {"deposed": "1"}, "- t.a (deposed)"),
        (change(["read"], None, {"n": 1}) | {"mode": "data"}, '<= data.t.a\n      n: "1"'),
        (
            change(["update"], {"id": "i", "m": {"a": "1"}}, {"id": "i", "m": {"a": "2"}}),
            '~ t.a\n      m.a: "1" => "2"',
        ),
        (
            change(["update"], {"m": {"SECRET": "SECRET"}}, {"m": {}}, after_sensitive={"m": True}),
            "~ t.a\n      m: <sensitive> => <sensitive> (attribute changed)",
        ),
        (
            change(
                ["update"], {"m": ["SECRET"]}, {"m": ["SECRET"]}, before_sensitive={"m": [True]}
            ),
            "~ t.a\n      m.0: <sensitive> => <sensitive> (attribute changed)",
        ),
    ],
)
def test_a_saved_plan(case, planned, text):
    shown = showing(resource_changes=[planned])
    assert case(NEW, "show p", {"p": "PK"}, shown, **OLD).wrapped() == Ended(
        0, [], [DID], text + "\n"
    )


NO_SCHEMAS = {"providers schema": {"stdout": "{}"}}


@pytest.mark.parametrize(
    ("version", "line", "answers", "why"),
    [
        (NEW, "show p", showing(resource_changes=[change(["forget"], {}, {})]), "forget an object"),
        (NEW, "show p", showing(errored=True), "this plan failed"),
        (NEW, "show", {"show -json": {"exit": 1}}, "`terraform show` failed"),
        ("0.13.7", "show", showing(entry("a", values=VALUES)) | NO_SCHEMAS, "no provider says"),
        ("0.14.11", "show", showing(entry("a", values=VALUES)) | NO_SCHEMAS, "does not tell which"),
        ("0.13.7", "show", showing(entry("a")) | NO_SCHEMAS, "leaves some modules out"),
    ],
)
def test_where_it_cannot_it_says_so(case, version, line, answers, why):
    files = {"p": "PK", STATE: state_of("t.a", "module.m.module.n.t.a")}
    ended = case(version, line, files, answers, **OLD).wrapped(ran())
    (note,) = ended.stderr
    assert (ended.runs, ended.stdout) == ([line], "")
    assert note.startswith("this is today's layout") and why in note


@pytest.mark.parametrize(
    ("version", "written_for", "line"),
    [
        (NEW, "", "show"),
        (NEW, "0.12", "show"),
        ("0.11.14", "0.11", "show"),
        (NEW, "0.11", "show -json"),
        (NEW, "0.11", "state show -show-sensitive t.a"),
        (NEW, "0.11", "state show t"),
        (NEW, "0.11", "state show t.a"),
    ],
)
def test_left_alone(case, version, written_for, line):
    two = showing(entry("a", 0), entry("a", 1))
    alike = case(version, line, {}, two, TFSHIM_WRITTEN_FOR=written_for)
    assert alike.wrapped(ran()) == Ended(0, [line], [])
