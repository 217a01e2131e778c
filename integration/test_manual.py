"""The manual's examples, run from the top of each page to its end, as a reader would.

A block whose first line is a comment with a file's name is that file. In a `console` block each
`$` line is typed into bash, and the lines below it must be printed, in that order and with nothing
else between them. `…` stands for any text, and an id or an approval code for the one of this run.
"""

import re
from pathlib import Path

import pytest

from integration.old_stack import NEW, OldStack
from tests.sandbox import TFSHIM, ok

ROOT = Path(__file__).parents[1]
PAGES = [p.name for p in sorted(ROOT.glob("docs/*.md")) if "```console" in p.read_text()]
PAGES.remove("catalogue.md")  # its excerpts have no set-up; tests/cli/test_fixes.py checks them
_VARYING = r"\b(?:\d{8}-\d{6}-[0-9a-f]{6}|[0-9a-f]{12})\b"
# Variables, aliases, the directory and the exit status carry over to the next line.
_SHELL = """exec 2>&1; shopt -s expand_aliases; . ~/shell
{}
status=$?; {{ export -p; alias; printf 'cd %q; (exit %d)' "$PWD" $status; }} > ~/shell; exit $status
"""


class Reader:
    def __init__(self, project):
        self.project, self.meant = project, {}
        (project.home / "shell").touch()
        (project.bin / "tfshim").symlink_to(TFSHIM)
        project.env["PATH"] = project.env["PATH"].partition(":")[2]  # no shim is installed yet
        project.env["SHELL"] = "bash"

    def read(self, page):
        for language, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page):
            if language == "console":
                steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)
                for (line, shown), (following, _) in zip(
                    steps, [*steps[1:], ("", "")], strict=True
                ):
                    self.type(line, shown, may_fail=following == "echo $?")
            elif name := re.match(r"# (\S*\.\w+)\n", text):
                self.project.write({name[1]: text[name.end() :]})

    def type(self, line, shown, may_fail=False):
        line = re.sub(_VARYING, lambda found: self.meant[found[0]], line)
        done = self.project.run("bash", "-c", _SHELL.format(line))
        printed = _tidy(done.stdout if may_fail else ok(done).stdout)
        pieces = re.split(f"({_VARYING}|\n?…\n?)", _tidy(shown))
        found = re.fullmatch("".join(map(_pattern, pieces)), printed, re.DOTALL)
        assert found, f"$ {line}\n{printed}"
        self.meant |= zip(re.findall(_VARYING, shown), found.groups(), strict=True)


def _pattern(piece):
    if "…" in piece:
        return ".*?"
    if re.fullmatch(_VARYING, piece):
        return f"({_VARYING})"
    return r"\s".join(map(re.escape, piece.split("\n")))  # the page may wrap a long line


def _tidy(text):
    """Without colours, indentation and blank lines, and with one space between columns."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_print_what_the_page_shows(tmp_path, page):
    project = OldStack(tmp_path, "0.11.14" if page == "upgrade.md" else NEW).installed()
    reader = Reader(project)
    if page not in ("getting-started.md", "laptop.md", "ci.md"):  # these install it themselves
        reader.type('tfshim install && eval "$(tfshim env bash)"', "…")
    reader.read((ROOT / "docs" / page).read_text())


@pytest.mark.parametrize("block", ["$ echo a\nb\n", "$ echo a; echo b\na\n", "$ false\n"])
def test_an_example_that_is_wrong_fails(tmp_path, block):
    with pytest.raises(AssertionError):
        Reader(OldStack(tmp_path, NEW)).read(f"```console\n{block}```")
