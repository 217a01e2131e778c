"""What the manual names is there: each page, heading, command, flag and variable."""

import re
from pathlib import Path

import pytest

from tfshim import cli
from tfshim.cli import completion
from tfshim.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
NO_SETTINGS = {"TRAIL", "TEST_CACHE", "TEST_BINARIES"}
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


@every_page
def test_commands_and_flags_exist(page):
    uses = re.findall(r"(?m)(?:`|^\$ |&& )tfshim ([a-z]+)([^`&|\n]*)", page.read_text("utf-8"))
    for name, rest in uses:
        assert name in cli.COMMANDS
        flags = re.findall(r"(?<![\w-])--[a-z-]+", rest.partition(" -- ")[0])
        assert {*flags} <= {*completion.candidates(f"tfshim {name} -")}, (name, rest)


@every_page
def test_variables_are_settings(page):
    named = set(re.findall(r"TFSHIM_([A-Z_]+)", page.read_text("utf-8")))
    assert named - NO_SETTINGS <= {name.upper() for name in Settings._fields}


def test_the_readme_lists_every_page_and_the_reference_every_command():
    listed = re.findall(r"\]\(docs/([\w.-]+)\)", PAGES[0].read_text("utf-8"))
    assert {*listed} == {page.name for page in PAGES[2:]}
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in cli.COMMANDS if f"`tfshim {name}" not in reference] == []
