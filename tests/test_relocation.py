"""The edits that let a root module's file stand in another directory, and the way back."""

import json

import pytest
from hypothesis import given, settings, strategies as st

from tfshim.configuration import syntax
from tfshim.legacy.relocation import relocated
from tfshim.output.replacing import Replacing


@pytest.mark.parametrize(
    ("expression", "edited"),
    [
        ("path.module", '"d"'),
        ('"é${path.root}/${~ path . module }"', '"é${"d"}/${~ "d" }"'),
        ("<<-E\n  ${path.module} $${path.root}\n  E", '<<-E\n  ${"d"} $${path.root}\n  E'),
        ("{ (path.root) = path.cwd }", '{ ("d") = path.cwd }'),
        ("[for path in [path.root] : path.root]", '[for path in ["d"] : path.root]'),
        ("[for p in x : path.root if path.module != p]", '[for p in x : "d" if "d" != p]'),
        ("{ for k, path in x : k => path.module }", None),
        ('"%{for path in x}${path.root}%{endfor}"', None),
        ('["path.module", var.path.module, path.modules, a.path.root] # path.root', None),
        ('{ source = "./module" }', None),
    ],
)
def test_paths(expression, edited):
    text = "locals {{\n  x = {}\n}}\n".format
    assert relocated("a.tf", text(expression), "d") == text(edited or expression)


@pytest.mark.parametrize(
    ("directory", "source", "edited"),
    [
        ("d", "./m", "./d/m"),
        ("d/e", "../m//n", "./d/m/n"),
        ("d", "../../m", "../m"),
        ("../d", ".\\m", "../d/m"),
        ("d", "a/b/c", "a/b/c"),
        ("d", "/m", "/m"),
    ],
)
def test_sources(directory, source, edited):
    def hcl(text):
        other = 'resource "t" "module" {\n  source = "./file"\n}\n'
        return f"# a\nmodule m {{\n  source = {json.dumps(text)} # b\n}}\n{other}"

    def in_json(text):
        other = {"t": {"module": {"source": "./file"}}}
        return json.dumps({"module": [{"m": {"source": text}}], "resource": other}, indent=1)

    assert relocated("a.tf", hcl(source), directory) == hcl(edited)
    assert relocated("a.tf.json", in_json(source), directory) == in_json(edited)


def test_json_that_is_no_template_stays():
    literal = {"//": "${path.root}", "variable": {"v": {"default": ["${path.root}"]}}}
    text = json.dumps(literal | {"locals": {"${path.root}": "$${path.root}"}})
    assert json.loads(relocated("a.tf.json", text, "d")) == literal | {
        "locals": {'${"d"}': "$${path.root}"}
    }
    assert relocated("a.tf.json", text[:-1], "d") == text[:-1]


@settings(max_examples=80)
@given(st.lists(st.sampled_from([*'ab /"\\}é\n', "${", "%{"]), min_size=1, max_size=6).map("".join))
def test_any_directory_comes_back_as_its_name_and_moves_no_line(directory):
    edited = relocated("a.tf", "locals {\n  x = path.module\n}\n", directory)
    (block,), _ = syntax.read_hcl(edited)
    assert (block.text("x"), edited.count("\n")) == (directory, 3)


@settings(max_examples=80)
@given(st.integers(256, 400))
def test_a_name_is_replaced_wherever_the_output_is_cut(size):
    text = b"".join(b"." * n + b" on copy-12_a.tf line 1\n" for n in range(40)) + b"Enter a value: "
    replace = Replacing(b"copy-", rb"\d+_", b"d/")
    shown = b"".join(replace(text[at : at + size]) for at in range(0, len(text), size))
    assert shown == text.replace(b"copy-12_", b"d/")  # and the prompt is not held back
