"""Which constraints count for which release of OpenTofu."""

import pytest

from tests.releases.test_resolve import needs
from tfshim import cache
from tfshim.process import probe
from tfshim.releases import constraints, required, search
from tfshim.releases.resolve import Resolver
from tfshim.settings import Settings

RELEASES = ["1.9.1", "1.11.5", "1.12.0", "1.13.0"]
MODULE = 'module "m" {\n  source = "./m"\n}\n'


def language(body):
    return f"language {{\n  compatible_with {{\n    {body}\n  }}\n}}\n"


@pytest.mark.parametrize(
    ("files", "accepting"),
    [
        ({"a.tf": needs("~> 1.9.0")}, ["1.9.1", "1.12.0", "1.13.0"]),
        ({"a.tf.json": {"terraform": {"required_version": "> 2"}}}, ["1.12.0", "1.13.0"]),
        ({"a.tofu": needs("~> 1.9.0")}, ["1.9.1"]),
        ({"a.tf": needs("> 2"), "b.tofu": needs("< 1.13")}, ["1.12.0"]),
        ({"a.tf": needs("> 2") + language('opentofu = "~> 1.12.0"')}, ["1.12.0"]),
        ({"a.tf": language('other = "> 2"')}, ["1.12.0", "1.13.0"]),
        ({"a.tf.json": {"language": {"compatible_with": {"opentofu": "> 1.12"}}}}, ["1.13.0"]),
        ({"a.tf": MODULE, "m/a.tofu": language('opentofu = "> 1.12"')}, ["1.13.0"]),
        ({"a.tf": MODULE, "m/a.tf": needs("> 2")}, ["1.12.0", "1.13.0"]),
    ],
)
def test_what_each_release_accepts(here, files, accepting):
    def accepts(version):
        wanted = required.with_modules(str(here.dir), "tofu", cache.Inputs(), version)
        return wanted is None or constraints.allows(wanted, version)

    here.write(files)
    assert list(filter(accepts, RELEASES)) == accepting


def test_terraform_reads_none_of_this(here):
    here.write({"a.tf": needs("> 2") + language('opentofu = "1.12.0"'), "b.tofu": needs("< 1")})
    assert str(required.of_root(str(here.dir), "terraform", cache.Inputs(), "1.12.0")) == ">2"


@pytest.mark.parametrize(
    ("on_path", "files", "expected"),
    [
        ("1.12.0", {"a.tf": needs("~> 1.9.0")}, "1.12.0"),
        ("1.11.5", {"a.tf": needs("~> 1.9.0")}, "1.9.1"),
        ("1.12.0", {"a.tofu": needs("~> 1.9.0")}, "1.9.1"),
        ("1.11.5", {"a.tf": language('opentofu = "> 1.12"')}, "1.13.0"),
        # A newer release would run only because it ignores the constraint.
        ("1.11.5", {"a.tf": needs("= 1.6.2")}, "1.11.5"),
    ],
)
def test_the_choice(here, monkeypatch, on_path, files, expected):
    folders = {here.home / ".tofuenv/versions" / v: v for v in RELEASES} | {here.bin: on_path}
    for folder, version in folders.items():
        here.write({(path := folder / search.program_name("tofu")): version})
        path.chmod(0o755)
    monkeypatch.setattr(
        probe, "asked", lambda b, *_: b._replace(product="tofu", version=here.read(b.path).decode())
    )
    here.write(files)
    resolver = Resolver("tofu", "", Settings(home=str(here.home)), cache.Inputs(), False)
    assert resolver.resolve().binary.version == expected
