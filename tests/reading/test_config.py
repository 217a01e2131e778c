import pytest
from hypothesis import given, settings, strategies as st

from tests.builders import call_of
from tfshim.configuration import config, syntax
from tfshim.invocation.address import parse


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(here, encoding):
    here.write({"main.tf": '\r\nresource t "é" {\r\n  count = "${var.n}"\r\n}'.encode(encoding)})
    assert "count" in config.block_of(call_of("1.15.5", "plan"), parse("t.é")).attributes


def test_overrides_and_tofu_files(here):
    here.write(
        {
            "z.tf": 'module "m" {\n source = "./a"\n count = 1\n}',
            "a_override.tf.json": {"module": [{"m": {"source": "./b"}}]},
            "x.tf": 'resource "t" "terraform" {}',
            "x.tofu": 'resource "t" "tofu" {}',
        }
    )
    terraform, tofu = call_of("1.15.5", "plan"), call_of("tofu-1.11.5", "plan")
    block = config.block_of(terraform, parse("module.m"))
    assert (block.text("source"), "count" in block.attributes) == ("./b", True)
    assert [config.declares(c, parse("t.tofu")) for c in (terraform, tofu)] == [False, True]
    assert [config.declares(c, parse("t.terraform")) for c in (terraform, tofu)] == [True, False]


def test_the_files_that_terraform_overlooks(here):
    here.write({f"{mark}.tf": f'resource "t" "{name}" {{}}' for name, mark in ("a#", "b.")})
    found = [config.declares(call_of("1.15.5", "plan"), parse(name)) for name in ("t.a", "t.b")]
    assert found == [True, False]


def test_a_module_that_is_not_installed_proves_nothing(here):
    here.write('module "m" {\n source = "a/b/c"\n}')
    assert config.declares(call_of("1.15.5", "plan"), parse("module.m.module.inner")) is None


PIECES = [
    'resource "t" "a" {\n  x = 1\n}\n',
    'resource "t" "b" {\r\n  lifecycle {\r\n    y = "é"\r\n  }\r\n}\r\n',
    'resource "t" "c" {}\n',
    'resource "t" "d" {\n  }\n  module "hidden" {\n}\n',
    'resource "t" "e" {\n  x = "a/*"\n}\n',
    'module "m" {\n  source = "é"\n}\n',
    "/*\n",
    "*/\n",
    "locals {\n  x = <<END\n",
    "END\n}\n",
    "locals {\n",
    "}\n",
    "# é\n\n",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=6, unique=True))
def test_postponing_resources_changes_nothing(pieces):
    expected, whole = syntax.read_hcl(text := "".join(pieces))
    blocks, also_whole, postponed = syntax.read_but_resources(text)
    blocks += syntax.read_hcl("".join(postponed.values()))[0]
    assert also_whole == whole and sorted(map(repr, blocks)) == sorted(map(repr, expected))
