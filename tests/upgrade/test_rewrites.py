import json

import pytest
from hypothesis import given, settings, strategies as st

from tests.builders import binary_of
from tfshim.configuration import syntax
from tfshim.upgrade import masking, mending, report, requirements, rewrites

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('list("a", b)', 'tolist(["a", b])'),
        ("list()", "tolist([])"),
        ("map()", "tomap({})"),
        ('map("a", list(1), var.k, 2,)', 'tomap({"a" = tolist([1]), (var.k) = 2,})'),
        ('map("${k}-x", map("a", 1))', 'tomap({"${k}-x" = tomap({"a" = 1})})'),
        ('map(\n  "a", 1, # one\n  "b",\n  2\n)', 'tomap({\n  "a" = 1, # one\n  "b" = 2\n})'),
        ('map("a", # why\n  1)', 'tomap({"a" = (# why\n1)})'),
        ('map("a", x\n  ? 1 : 2)', 'tomap({"a" = (x\n  ? 1 : 2)})'),
        ('map("a" == x ? k : l, 1)', 'tomap({("a" == x ? k : l) = 1})'),
        ('map("a", map("b", x\n  ? 1 : 2))', 'tomap({"a" = tomap({"b" = (x\n  ? 1 : 2)})})'),
        ('"é ${join(",", list(a))}"', '"é ${join(",", tolist([a]))}"'),
        ("<<E\nlist(1) ${list(1)[0]}\nE", "<<E\nlist(1) ${tolist([1])[0]}\nE"),
        *((same, same) for same in ('"list(a)"', "var.list", "zipmap(a, b)", 'map("odd")')),
        ("list(a...)", "list(a...)"),
    ],
)
def test_collections(old, new):
    text = "# list(a)\nlocals {{\n  v = {}\n}}\n".format
    assert rewrites.legacy_forms("a.tf", text(old)) == text(new)
    crlf = rewrites.legacy_forms("a.tf", text(old).replace("\n", "\r\n"))
    assert crlf == text(new).replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ('variable "v" {{\n  type = {} # kept\n}}', '"string"', "string"),
        ('variable "v" {{\n  type = {}\n}}', '"list"', "list(any)"),
        ('variable "v" {{\n  type = {}\n}}', "map(list(string))", "map(list(string))"),
        ('resource "t" "n" {{\n  type = {}\n}}', '"string"', '"string"'),
        ('resource "t" "n" {{\n lifecycle {{\n ignore_changes = {}\n}}\n}}', '["*"]', "all"),
    ],
)
def test_quoted_forms(text, old, new):
    assert rewrites.legacy_forms("a.tf", text.format(old)) == text.format(new)


def test_json_keeps_its_layout():
    text = (
        '{{ "terraform":{{"required_version" :"{}"}},\n\t"locals": {{"é": "{}", "b": "list(1)"}} }}'
    )
    old = text.format("< 0.12", r"${list(\"a\")}")
    new = rewrites.required_version("a.tf.json", old, binary_of("1.15.5"))
    assert rewrites.legacy_forms("a.tf.json", new) == text.format(
        "~> 1.15.0", r"${tolist([\"a\"])}"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.11.14", "1.15.5"),
        ("= 0.12.31", "1.15.5"),
        ("~> 0.11", "~> 1.15.0"),
        (">= 0.11, < 0.12", "~> 1.15.0"),
        (">= 0.11", ">= 0.11"),
        ("nonsense", "nonsense"),
    ],
)
def test_required_version(old, new):
    text = 'terraform {{\n  required_version = "{}" # why\n}}\n'.format
    assert rewrites.required_version("a.tf", text(old), binary_of("1.15.5")) == text(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# a {\ntags {\n  a = 1 # b {\n}\n", "# a {\ntags = {\n  a = 1 # b {\n}\n"),
        ('"m" {\n  "k" {\n    "a" = 1\n  }\n}', 'm = {\n  "k" = {\n    "a" = 1\n  }\n}'),
        ("m { a = 1 b = 2 }\nn{}", "m = { a = 1, b = 2 }\nn ={}"),
        ('a = "x {",\nb = "${y} $${z}"', 'a = "x {"\nb = "$${y} $${z}"'),
        ("t = <<E\nx {\nE\nm {\n}\n", "t = <<E\nx {\nE\nm = {\n}\n"),
        ("", ""),
        ("a = = 1\nm {\n}", "a = = 1\nm {\n}"),
    ],
)
def test_variable_files(old, new):
    assert rewrites.variable_file(old) == new
    assert rewrites.variable_file(new) == new


names = st.from_regex(r"k[a-z_]{0,4}", fullmatch=True)
strings = st.text("ab {}=#,é", max_size=6)
maps = st.recursive(strings, lambda inner: st.dictionaries(names, inner, max_size=3), max_leaves=8)


@quick
@given(st.dictionaries(names, maps, max_size=4), st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_any_variable_file_of_blocks_keeps_its_values(values, quoted, ending):
    def written(items):
        return "".join(
            (json.dumps(name) if quoted else name)
            + (f" {{\n{written(value)}}}\n" if isinstance(value, dict) else f' = "{value}"\n')
            for name, value in items.items()
        )

    text = written(values).replace("\n", ending)
    assert syntax.constants(rewrites.variable_file(text)) == values


@quick
@given(
    st.recursive(strings, lambda i: st.lists(i, max_size=3) | st.dictionaries(names, i, max_size=3))
)
def test_any_nesting_of_calls_keeps_its_value(value):
    def written(item):
        if isinstance(item, dict):
            return "map({})".format(",\n".join(f'"{k}",\n{written(v)}' for k, v in item.items()))
        return f"list({', '.join(map(written, item))})" if isinstance(item, list) else f'"{item}"'

    new = rewrites.legacy_forms("a.tf", f"v = {written(value)}\n")
    bare = new.replace("tolist(", "").replace("tomap(", "").replace(")", "")
    assert syntax.constants(bare) == {"v": value}


def test_absolute_paths_lose_the_copys_prefix():
    old = 'a = "${abspath(path.cwd)}/x"\nb = path.module\n'
    new = 'a = "${replace(abspath(replace(path.cwd, "/p", "")), "/p", "")}/x"\nb = path.module\n'
    assert rewrites.with_real_paths("a.tf", old, "/p") == new


@pytest.mark.parametrize(
    ("before", "left", "mended"),
    [
        ('["${var.l}"]', "[var.l]", "var.l"),
        ('["${var.s}"]', "[var.s]", "[var.s]"),
        ('["${a.b.*.id}"]', "[\n    a.b.*.id,\n  ]", "a.b.*.id"),
        ('["x", "${var.l}"]', '["x", var.l]', 'flatten(["x", var.l])'),
        ('["${module.m.ids}"]', "[module.m.ids]", "flatten([module.m.ids])"),
        ('["${data.a.b.ids}"]', "[data.a.b.ids]", "flatten([data.a.b.ids])"),
        ('["${a.b.id}"]', "[a.b.id]", "[a.b.id]"),
        ('["${var.l[0]}"]', "[var.l[0]]", "[var.l[0]]"),
        ('{ k = ["${keys(var.m)}"] }', "{ k = [keys(var.m)] }", "{ k = keys(var.m) }"),
        ('"${list(var.l)}"', "[var.l]", "[var.l]"),
        ('"${map("k", list(var.l))}"', '{ "k" = [var.l] }', '{ "k" = [var.l] }'),
    ],
)
def test_lists_that_0_11_spliced(before, left, mended):
    text = 'variable "l" {{\n  default = []\n}}\nlocals {{\n  v = {}\n}}\n'.format
    assert mending.module({"a.tf": text(before)}, {"a.tf": text(left)}) == {"a.tf": text(mended)}


def test_a_bare_local_source_is_mended_and_its_mark_goes(tmp_path):
    (tmp_path / "modules" / "x").mkdir(parents=True)
    text = 'module "m" {{\n  # Mine.\n  {}source = "{}"\n}}\n'.format
    mark, path = f"# {mending.MARK}: A\n  # long one.\n  ", str(tmp_path / "a.tf")
    assert mending.module({}, {path: text(mark, "modules/x")}) == {path: text("", "./modules/x")}
    assert mending.module({}, {path: text(mark, "host/x")}) == {path: text(mark, "host/x")}


def test_a_variable_that_is_given_more_than_strings_takes_any(tmp_path):
    root, child = str(tmp_path.resolve()), str(tmp_path.resolve() / "m")
    variables = (
        'variable "a" {{\n  type = {}\n}}\nvariable "b" {{\n  type = map(string)\n}}\n'.format
    )
    call = 'module "m" {\n  source = "./m"\n  a = var.a\n  b = var.b\n}\n'
    paths = [str(tmp_path.resolve() / name) for name in ("a.tf", "m/a.tf", "v.tfvars")]

    def texts(kind):
        given = 'a = [{ k = "v" }]\nb = { k = "v" }\n'
        return dict(zip(paths, (variables(kind) + call, variables(kind), given), strict=True))

    folders = [root, child]
    assert mending.types(texts("list(string)"), folders, folders, paths[2:]) == texts("any")


@pytest.mark.parametrize(
    ("use", "kind"),
    [('var.v[0]["k"]', "any"), ('lookup(var.v[0], "k", 1)', "any"), ("var.v[0]", "list(string)")],
)
def test_so_does_one_whose_elements_are_indexed(tmp_path, use, kind):
    text = 'variable "v" {{\n  type = {}\n}}\nlocals {{\n  a = {}\n}}\n'.format
    path, folders = str(tmp_path / "a.tf"), [str(tmp_path)]
    new = mending.types({path: text("list(string)", use)}, folders, folders, [])
    assert new == {path: text(kind, use)}


AWS = 'resource "aws_vpc" "v" {}\n'
ENTRY = '    aws = {\n      source  = "hashicorp/aws"\n      version = "~> 2.1"\n    }\n'
SETTINGS = "terraform {{\n  required_providers {{\n{}  }}\n}}\n".format


def completed(tmp_path, files, installed=(), had_sources=False):
    texts = {str(tmp_path / name): text for name, text in files.items()}
    folders = list(dict.fromkeys(str((tmp_path / name).parent) for name in files))
    new = requirements.completed(texts, folders, dict(installed), had_sources)
    assert requirements.completed(new, folders, dict(installed), had_sources) == new
    assert not any(syntax.parse(t).has_error for p, t in new.items() if p.endswith(".tf"))
    return {path[len(str(tmp_path)) + 1 :].replace("\\", "/"): text for path, text in new.items()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SETTINGS('    aws = "~> 2.1"\n'), SETTINGS(ENTRY)),
        (
            SETTINGS('    aws = { version = "1" }\n'),
            SETTINGS('    aws = { source = "hashicorp/aws", version = "1" }\n'),
        ),
        (
            'terraform {\n  required_providers { tls = { source = "a/b" } }\n}\n'
            + 'provider "aws" { version = "~> 2.1" }\n',
            SETTINGS(ENTRY + '    tls = { source = "a/b" }\n') + 'provider "aws" { }\n',
        ),
        (SETTINGS('    aws = { source = "acme/aws" }\n'),) * 2,
        (
            SETTINGS("") + 'provider "aws" {\n  version = "~> 2.1"\n  region = "r"\n}\n',
            SETTINGS(ENTRY) + 'provider "aws" {\n  region = "r"\n}\n',
        ),
        (
            'terraform {\n}\nprovider "aws" {\n  version = "~> 2.1" # why\n}\n',
            SETTINGS(ENTRY) + 'provider "aws" {\n  # why\n}\n',
        ),
        (
            'terraform {\n  required_providers {}\n}\nprovider "aws" { version = "~> 2.1" }\n',
            SETTINGS(ENTRY) + 'provider "aws" { }\n',
        ),
    ],
)
def test_required_providers(tmp_path, old, new):
    assert completed(tmp_path, {"a.tf": old + AWS}) == {"a.tf": new + AWS}
    crlf = completed(tmp_path, {"a.tf": (old + AWS).replace("\n", "\r\n")})
    assert crlf == {"a.tf": (new + AWS).replace("\n", "\r\n")}


def test_an_unconstrained_provider_keeps_its_installed_major_version(tmp_path):
    found = completed(tmp_path, {"a.tf": "", "m/a.tf": AWS}, {"aws": "2.1.7", "null": "1.0.0"})
    assert found["versions.tf"] == SETTINGS(ENTRY) and "version" not in found["m/versions.tf"]


@pytest.mark.parametrize(
    ("name", "is_override"),
    [("override.tf", True), ("my_override.tf", True), ("my-override.tf", False)],
)
def test_an_override_file_is_not_edited(tmp_path, name, is_override):
    files = {"a.tf": AWS, name: SETTINGS('    aws = "~> 2.1"\n')}
    assert (completed(tmp_path, files)[name] == files[name]) is is_override


def test_a_source_comes_only_from_evidence(tmp_path):
    dice = 'resource "dice_roll" "r" {}\n'
    assert completed(tmp_path, {"a.tf": dice}) == {"a.tf": dice}
    files = {"a.tf": SETTINGS('    dice = { source = "acme/dice" }\n'), "m/a.tf": dice}
    assert '"acme/dice"' in completed(tmp_path, files)["m/versions.tf"]
    assert '"hashicorp/dice"' in completed(tmp_path, files, had_sources=True)["m/versions.tf"]
    files["n/a.tf"] = SETTINGS('    dice = { source = "other/dice" }\n')
    assert completed(tmp_path, files) == files


def test_a_diff_shows_no_backend_setting_and_no_variable():
    old = b'terraform {\n backend "s3" { key = "marker"\n  token="marker" }\n a = 1\n}\n'
    shown = report.diff("a.tf", old, old.replace(b"a = 1", b"a = 2"), False)
    assert "+ a = 2" in shown and "marker" not in shown
    assert "marker" not in report.diff(
        "a.tfvars", b'm { a = "marker" }', b'm = { a = "marker" }', True
    )


@pytest.mark.parametrize(
    "block",
    [
        'terraform {\n backend "http" {\n username = "a}}"\n password = "marker"\n }\n}',
        'terraform { backend "s3" = {\n # }\n # marker\n /* } */ token = "\\"}marker"\n} }',
        'provider "p" {\n key = <<EOT\n}\nmarker\nEOT\n b = "${f("}", "marker")}"\n}',
        'variable "v" {\r\n default {\r\n type = "marker"\r\n pin = 4711\r\n }\r\n}',
        'data "terraform_remote_state" "s" {\n config = { token = "marker" }\n}',
    ],
)
def test_a_diff_shows_no_credential_of_the_configuration(block):
    rest = '\nprovider "q" { version = "1.0" }\nlocals { a = "b" }\n'
    shown = masking.masked("a.tf", block + rest)
    assert "marker" not in shown and "4711" not in shown
    assert shown.endswith(rest) and shown.count("\n") == (block + rest).count("\n")


def test_the_workspace_gets_its_present_name():
    old = 'a = "${terraform.env} terraform.env ${var.terraform.env}"\n'
    assert rewrites.workspace_name("a.tf", old) == old.replace("env", "workspace", 1)
    old = '{"locals": {"a": "${terraform.env}"}}'
    assert rewrites.workspace_name("a.tf.json", old) == old.replace("env", "workspace")


def test_a_password_that_looks_like_a_directive_stays_text():
    new = rewrites.variable_file('pw = "a%{b"\nm {\n k = "%{c}"\n}\n')
    assert new == 'pw = "a%%{b"\nm = {\n k = "%%{c}"\n}\n' == rewrites.variable_file(new)


def test_a_key_with_a_dot_gets_quotes():
    assert rewrites.variable_file("m {\n t2.micro = 1\n}") == 'm = {\n "t2.micro" = 1\n}'
