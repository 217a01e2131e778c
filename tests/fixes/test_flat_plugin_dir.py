import os

import pytest

from tests.fixes.helpers import NEW, ran

LINE = "init -plugin-dir=p"
FILES = {
    f"p/terraform-provider-{name}": ""
    for name in ("null_v2.1.2_x4", "null_v3.0.0-rc1", "acme_v1.0.0", "bare", "aws_v1.0.0.zip")
}


def missing(*sources):
    text = "Failed to query\n\nprovider host/{} was not found in any of the search locations"
    return ran(1, *map(text.format, sources))


@pytest.mark.parametrize(
    ("source", "links"),
    [
        (
            "hashicorp/null",
            [
                "2.1.2/terraform-provider-null_v2.1.2_x4",
                "3.0.0-rc1/terraform-provider-null_v3.0.0-rc1",
            ],
        ),
        ("them/acme", ["1.0.0/terraform-provider-acme_v1.0.0"]),
    ],
)
def test_mended(case, source, links):
    ended = case(NEW, "init -from-module=m -plugin-dir=p", FILES).wrapped(missing(source), ran())
    mirror = os.path.join(".terraform", "tfshim-plugins")
    assert (ended.status, ended.runs[1]) == (0, f"{LINE} -plugin-dir={mirror}")
    assert ended.stderr == [
        f"the plugin directory is flat; linked to {source} in it, and trying again"
    ]
    made = [
        path.removeprefix(f".terraform/tfshim-plugins/host/{source}/") for path in ended.changed
    ]
    assert ["/".join(path.split("/")[::2]) for path in made] == links


def test_a_source_that_a_module_has_written_is_certain(case):
    written = {"terraform": {"required_providers": {"acme": {"source": "hashicorp/acme"}}}}
    files = {"main.tf": 'module "m" {\n  source = "./m"\n}\n', "m/main.tf.json": written}
    assert case(NEW, LINE, FILES | files).wrapped(missing("hashicorp/acme"), ran()).status == 0


@pytest.mark.parametrize(
    ("sources", "doubt"),
    [
        (["hashicorp/acme"], "nothing says whose provider acme is"),
        (["them/acme", "others/acme"], "more than one source"),
        (["them/bare"], "has no version"),
    ],
)
def test_nothing_is_guessed(case, sources, doubt):
    ended = case(NEW, LINE, FILES).wrapped(missing(*sources))
    assert (ended.status, ended.runs, ended.changed) == (1, [LINE], ())
    assert doubt in ended.stderr[-1]


@pytest.mark.parametrize(
    ("version", "line", "reply"),
    [
        (NEW, LINE, ran()),
        (NEW, LINE, missing("hashicorp/aws")),
        (NEW, LINE, ran(1, "Invalid expression")),
        (NEW, "init -plugin-dir=other", missing("hashicorp/null")),
        ("0.12.31", LINE, missing("hashicorp/null")),
    ],
)
def test_left_alone(case, version, line, reply):
    alike = case(version, line, FILES)
    assert alike.wrapped(reply) == alike.unwrapped(reply)
