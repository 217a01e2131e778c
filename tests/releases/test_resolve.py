import os
import re
import sys
from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from tfshim import cache
from tfshim.errors import NoBinary, ShimError
from tfshim.process import probe
from tfshim.releases import constraints, pins, search
from tfshim.releases.resolve import Resolver
from tfshim.settings import Settings

INSTALLED = {
    "0.12.19": ".tfenv/versions/{}",
    "0.12.31": ".asdf/installs/terraform/{}/bin",
    "0.13.7": ".tenv/Terraform/{}",
    "1.9.8": ".local/share/mise/installs/terraform/{}",
    "1.10.0": "tfshim/versions/terraform/{}",
    "1.11.0-rc1": "tfshim/versions/terraform/{}",
}
PIN = ".terraform-version"


def needs(constraint):
    return f'terraform {{\n  required_version = "{constraint}"\n}}\n'


def tools(line):
    return f"[tools]\n{line}\n"


@pytest.fixture
def choose(here, monkeypatch):
    """Each binary is a file that holds its version. 1.5.7 is on PATH."""
    places = {version: here.home / folder.format(version) for version, folder in INSTALLED.items()}
    for version, folder in (places | {"1.5.7": here.bin}).items():
        here.write({folder / search.program_name("terraform"): version})
        (folder / search.program_name("terraform")).chmod(0o755)
    monkeypatch.setattr(
        probe,
        "asked",
        lambda found, *_: found._replace(
            product="terraform", version=here.read(found.path).decode()
        ),
    )

    def choose(files, chdir="", **settings):
        here.write(files)
        chosen = Settings(home=os.environ["TFSHIM_HOME"], **settings)
        return Resolver("terraform", chdir, chosen, cache.Inputs(), False).resolve()

    return choose


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "1.5.7"),
        ({PIN: "0.12.19"}, "0.12.19"),
        ({PIN: "1.5.7"}, "1.5.7"),
        ({PIN: "# why\r\n\r\n v0.13.7 # old\r\n"}, "0.13.7"),
        ({PIN: "0.13.7\r\n".encode("utf-8-sig")}, "0.13.7"),
        ({PIN: "0.13.7\r\n".encode("utf-16")}, "0.13.7"),
        ({PIN: "1.11.0-rc1"}, "1.11.0-rc1"),
        ({PIN: "latest"}, "1.10.0"),
        ({PIN: "latest:^0.12"}, "0.12.31"),
        ({PIN: r"latest:^1\.5\.[0-9]\+$"}, "1.5.7"),
        ({PIN: "min-required", "a.tf": needs(">= 0.12.19, < 2")}, "0.12.19"),
        ({PIN: "min-required", "a.tf": needs("> 0.12.19")}, "0.12.31"),
        ({PIN: "latest-allowed", "a.tf": needs(">= 0.12, < 0.13")}, "0.12.31"),
        ({PIN: "latest-allowed", "a.tf": needs("~> 1.5"), "b.tf": needs("!= 1.10.0")}, "1.9.8"),
        ({PIN: "1.9.8", "a.tf": needs("< 1")}, "1.9.8"),
        ({f"../{PIN}": "1.9.8"}, "1.9.8"),
        ({f"../home/{PIN}": "1.9.8"}, "1.9.8"),
        ({f"../{PIN}": "1.9.8", ".tool-versions": "go 1\nterraform 0.13.7 1.5.7"}, "0.13.7"),
        ({f"../{PIN}": "1.9.8", ".tool-versions": "terraform-docs 0.13.7"}, "1.9.8"),
        ({f"../{PIN}": "1.9.8", ".tool-versions": "terraform system"}, "1.5.7"),
        ({PIN: "1.9.8", ".tool-versions": "terraform 0.13.7"}, "1.9.8"),
        ({".tool-versions": "terraform 1.9"}, "1.9.8"),
        ({PIN: "~> 1.5.0"}, "1.5.7"),
        ({PIN: "~> 1.5"}, "1.10.0"),
        ({PIN: ">= 0.12, < 0.13 # why\r\n"}, "0.12.31"),
        ({PIN: "= 1.11.0-rc1"}, "1.11.0-rc1"),
        ({PIN: "latest-stable"}, "1.10.0"),
        ({PIN: "latest-pre"}, "1.11.0-rc1"),
        ({PIN: r"min:^0\.12"}, "0.12.19"),
        ({PIN: r"min:^1\.1"}, "1.10.0"),
        ({"mise.toml": tools('terraform = "1.9.8"')}, "1.9.8"),
        ({"mise.toml": tools('terraform = "1.9"').encode("utf-16")}, "1.9.8"),
        ({".mise.toml": tools('terraform = ["0.13.7", "1.9.8"]')}, "0.13.7"),
        ({".config/mise.toml": '[tools.terraform]\r\nversion = "latest"'}, "1.10.0"),
        ({"mise.toml": tools('"aqua:hashicorp/terraform" = "1.9.8"')}, "1.9.8"),
        ({"mise.toml": tools('terraform-docs = "1.9.8"\nopentofu = "1.9.8"')}, "1.5.7"),
        ({"mise.toml": "[broken", f"../{PIN}": "1.9.8"}, "1.9.8"),
        ({"mise.toml": tools('terraform = "1.9.8"'), PIN: "0.13.7"}, "0.13.7"),
        ({"mise.toml": tools('terraform = "1.9.8"'), f"../{PIN}": "0.13.7"}, "1.9.8"),
        ({"../home/.config/mise/config.toml": tools('terraform = "1.9.8"')}, "1.9.8"),
        ({".opentofu-version": "1.9.8"}, "1.5.7"),
        ({"a.tf": needs(">= 1")}, "1.5.7"),
        ({"a.tf": needs("= 0.11.14")}, "1.5.7"),
        ({"a.tf": needs("nonsense")}, "1.5.7"),
        ({"a.tf": needs(">= 0.12, < 0.13")}, "0.12.19"),
        (
            {"a.tf": needs("~> 0.12.0"), "terraform.tfstate": {"terraform_version": "0.12.31"}},
            "0.12.31",
        ),
        ({"a.tf.json": {"terraform": {"required_version": "~> 0.13.0"}}}, "0.13.7"),
        ({"a.tf": needs("< 1"), "a_override.tf": needs("> 1.6")}, "1.9.8"),
        (
            {"a.tf": needs("< 1") + 'module "m" {\n source = "./m"\n}', "m/a.tf": needs("> 0.13")},
            "0.13.7",
        ),
    ],
)
def test_forms_and_precedence(choose, files, expected):
    assert choose(files).binary.version == expected


def test_the_setting_then_the_variable_then_the_file_where_chdir_points(here, choose, monkeypatch):
    files = {PIN: "0.13.7", f"../x/{PIN}": "1.9.8"}
    assert choose(files, chdir="../x").binary.version == "1.9.8"
    monkeypatch.setenv("TFENV_TERRAFORM_VERSION", "0.12.19")
    assert choose(files).binary.version == "0.12.19"
    assert choose(files, terraform=here.bare_path).binary.version == "1.5.7"


def test_only_a_choice_that_nobody_wrote_down_is_surprising(choose):
    assert choose({"a.tf": needs("< 1")}).overrides_path
    assert [choose({PIN: pin}).overrides_path for pin in ("latest", "1.9.8", "1.5")] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "../../bin",
        "1.5.7/..",
        "path:/bin",
        "1.5.7 1.9.8",
        "latest:(",
        "latest:(.*)*x",
        "min-required",
        "min:",
        "min:(.*)*x",
        "~> one",
        ">= 1,",
    ],
)
def test_a_pin_is_never_ignored_and_never_a_path(choose, text):
    with pytest.raises(ShimError, match=PIN) as raised:
        choose({PIN: text})
    assert raised.value.status == 1


@pytest.mark.parametrize(
    "line",
    [
        "terraform = 1.5",
        "terraform = []",
        'terraform = "{{ env.V }}"',
        "terraform = {}",
        "terraform",
    ],
)
def test_a_mise_file_that_cannot_be_followed_is_named(choose, line):
    with pytest.raises(ShimError, match=r"mise\.toml"):
        choose({"mise.toml": tools(line)})


@given(st.text("0123456789.v~>=<!, -:^$*+()[]\\latesmin", max_size=20))
def test_any_text_is_a_pin_that_can_pick_or_a_clear_error(text):
    with suppress(ShimError):
        pin = pins.parse(text, PIN)
        if pin.kind == "constraint":
            constraints.fitting(constraints.specifier(pin.value), INSTALLED)
        elif pin.kind == "exact":
            assert re.fullmatch(pins.EXACT, pin.value) and pin.value in text
        else:
            re.compile(pin.value)


def test_a_missing_release_says_how_to_get_it(choose):
    with pytest.raises(NoBinary, match="tfshim get"):
        choose({PIN: "1.2.3"})


@pytest.mark.parametrize(
    ("constraint", "yes", "no"),
    [
        ("~> 1.2", "1.99.0", "2.0.0"),
        ("~> 1.2.3", "1.2.9", "1.3.0"),
        ("~> 1", "2.0.0", "0.15.5"),
        ("1.2", "1.2.0", "1.2.1"),
        (">=0.12,<0.13", "0.12.0-rc1", "0.13.0-beta1"),
        ("> v1.0.0-beta", "1.0.0", "0.15.5"),
    ],
)
def test_constraints(constraint, yes, no):
    parsed = constraints.specifier(constraint)
    assert constraints.allows(parsed, yes) and not constraints.allows(parsed, no)


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_a_wrapper_that_meets_the_pin_needs_nothing_more(box):
    assert box.write({PIN: "1.2.3"}).standin("1.2.3").explain("plan")["binary"] == box.bare_path
