import json

import pytest
from hypothesis import given, strategies as st

from tfshim.invocation.values import parse_type, read

OBJECT = """list(object({
  name = string # a: comment
  port = optional(number, 80),
  tags = optional(map(string), { a = "b:c" })
}))"""


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("set(string)", "[eu-west-1a, 10.0.0.0/24,1.10]", '["eu-west-1a", "10.0.0.0/24","1.10"]'),
        ("list", "[a,b]", '["a","b"]'),
        ("map(list(string))", "{a:[x],b=[]}", '{"a":["x"],b=[]}'),
        ("map(string)", "{u:http://x/y,k8s.io/r=a=b}", '{"u":"http://x/y","k8s.io/r"="a=b"}'),
        ("tuple([string,number])", "[a,1]", '["a",1]'),
        (OBJECT, "[{name:a,port:1,tags:{k:v}}]", '[{"name":"a","port":1,"tags":{"k":"v"}}]'),
        ("list(string)", "[\\a\\,\\b\\]", '["a","b"]'),
    ],
)
def test_mended(declared, value, expected):
    assert read(value, parse_type(declared))[:2] == (expected, True)


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("string", "[a]"),
        ("any", "[a]"),
        ("list(number)", "[a]"),
        ("list(any)", "[a,1]"),
        ("list(string)", "[a,null]"),
        ("list(string)", "[a,,b]"),
        ("list(string)", "[a,]"),
        ("list(string)", "[var.x]"),
        ("list(string)", '[for x in ["a"] : x]'),
        ("list(string)", "[true ? 1 : 2]"),
        ("list(string)", '["a", /* b */ "c"]'),
        ("list(string)", "[1.10,007]"),
        ("map(string)", "{aws:tag:x}"),
        ("list(list(string))", "[" * 5000),
    ],
    ids=lambda text: text[:24],
)
def test_left_alone(declared, value):
    reading = read(value, parse_type(declared))
    assert reading is None or not reading.rejected


def test_only_what_changes_its_spelling_is_misread():
    misread = [read(v, parse_type("list(string)")).misread for v in ("[1.10]", "[8-4]", "[1,true]")]
    assert misread == [True, True, False]


@given(st.lists(st.text("ab1.-/ :", min_size=1, max_size=5).map(str.strip).filter(bool)))
def test_stripped_lists_come_back_and_quoted_ones_stay(items):
    declared, written = parse_type("list(string)"), json.dumps(items)
    assert not read(written, declared).rejected
    reading = read(written.replace('"', ""), declared)
    assert reading is None or json.loads(reading.text) == items
