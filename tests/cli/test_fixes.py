"""`tfshim fixes`, and the examples that it shares with the catalogue's pages."""

import ast
import functools
import json
import re
import tomllib
from pathlib import Path

import pytest

import tfshim
from tests.builders import binary_of
from tests.sandbox import ok
from tfshim import catalogue, fixes, hints
from tfshim.cli import examples
from tfshim.faults import table

EXAMPLES, ERRORS = examples.examples(), examples.errors()
ENTRIES = {fix.id for fix in catalogue.everything() if fix.kind != fixes.KNOWN_FAULTS}
SILENT = {"state-backup"}  # it keeps its copy without a word
# The plain words that a message gets from its run. Addresses, paths and numbers need no entry.
VALUES = {"Terraform", "build", "default", "dev", "infra", "prdo", "prod", "tags", "url", "zones"}
VALUES |= {"object"}  # from `notes.counted`


def test_every_entry_has_an_example_and_no_other_id_has():
    assert sorted(EXAMPLES) == sorted(ENTRIES), "see src/tfshim/examples.toml"


def test_the_examples_fit_a_page_and_start_with_a_command():
    for fix_id, (_, *sides) in EXAMPLES.items():
        for side in sides:
            assert side.startswith("$ ") and max(map(len, side.splitlines())) <= 100, fix_id


@functools.cache
def phrases():
    """Each string in the source that has a space in it, cut at the blanks that it leaves."""
    trees = (ast.parse(p.read_text("utf-8")) for p in Path(tfshim.__file__).parent.rglob("*.py"))
    constants = (n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant))
    pieces = (p for c in constants if isinstance(c, str) for p in re.split(r"\{[\w.]*\}|\n", c))
    return {piece.strip() for piece in pieces if " " in piece and re.search("[a-z]", piece)}


def unaccounted(message, known):
    """The words of a message that no whole phrase of the source covers, and that are no values.

    A phrase that is reworded in the source no longer stands in the message, so its words turn up.
    This cannot see a sentence that was added, a change inside backticks, or a short phrase that
    another message has too.
    """
    covered = set()
    for phrase in filter(message.__contains__, known):
        for found in re.finditer(rf"(?!\B\w){re.escape(phrase)}s?(?<!\w\B)", message):
            covered.update(range(*found.span()))
    for command in re.finditer("`.*?`", message):
        covered.update(range(*command.span()))
    words = re.finditer(r"(?<!\S)[A-Za-z]+(?=[.,;:]?(?:\s|$))", message)
    return {word[0] for word in words if word.start() not in covered} - VALUES


def messages(example):
    unwrapped = example.after.replace("\n    ", " ")
    return re.findall(r"(?m)^(?:tfshim: )?(\[[\w-]+\] .*)", unwrapped)


@pytest.mark.parametrize("fix_id", sorted(EXAMPLES.keys() - SILENT))
def test_the_shims_line_names_its_fix_and_has_the_words_of_the_source(fix_id):
    said = messages(EXAMPLES[fix_id])
    assert {message.split()[0] for message in said} == {f"[{fix_id}]"}
    stale = [word for message in said for word in unaccounted(message, phrases())]
    assert not stale, "run the example again, and copy the new line into examples.toml"


def test_a_reworded_message_is_noticed():
    (message,) = messages(EXAMPLES["address-quotes"])
    phrase = "the shell damaged the quotes; using"
    for new in ("the shell broke the quotes; using", "the shell damaged the quotes here; using"):
        assert "damaged" in unaccounted(message, phrases() - {phrase} | {new})


def test_errors_are_given_for_the_faults_with_a_pattern_and_the_hints_with_several_rows():
    faults = {row.id for rows in table.ROWS.values() for row in rows if row.error}
    ids = [row.id for row in hints.ROWS]
    assert sorted(ERRORS) == sorted(faults | {name for name in ids if ids.count(name) > 1})


@pytest.mark.parametrize("fix_id", sorted(ERRORS.keys() & hints.FIXES.keys()))
def test_the_rows_of_a_hint_and_its_errors_pair_up(fix_id):
    rows = [row for row in hints.ROWS if row.id == fix_id]
    pairs = [(row, text) for row in rows for text in ERRORS[fix_id] if re.search(row.trigger, text)]
    assert [text for _, text in pairs] == ERRORS[fix_id]
    assert {row.trigger for row, _ in pairs} == {row.trigger for row in rows}


def test_a_faults_error_is_an_excerpt_of_what_terraform_prints():
    printed = Path(__file__).parents[1] / "fixes" / "fault_errors.toml"
    for name, whole in tomllib.loads(printed.read_text("utf-8")).items():
        (excerpt,) = ERRORS[name]
        assert re.search(".*".join(map(re.escape, excerpt.split(" … "))), whole), name


def listed(text):
    return set(re.findall(r"(?m)^[* ] +([a-z][\w-]+)  ", text))


def test_the_list_has_the_known_faults_of_this_binary_only(box):
    own = {name for name, fix in table.FIXES.items() if fix.covers(binary_of("1.9.8"))}
    said = ok(box.standin("1.9.8").tfshim("fixes", TFSHIM_DISABLE="backend-prompt-crash")).stdout
    assert listed(said) == ENTRIES | own and "\n   backend-prompt-crash " in said
    assert said.splitlines()[-1] == (
        f"Not shown: {len(table.FIXES) - len(own)} known faults of other releases than "
        "Terraform 1.9.8. `tfshim fixes --all` shows them."
    )
    everything = ok(box.tfshim("fixes", "--all")).stdout
    assert listed(everything) == set(catalogue.ids()) and "Not shown" not in everything
    assert len(json.loads(ok(box.tfshim("fixes", "--json")).stdout)) == len(catalogue.ids())


def test_with_no_binary_the_list_has_the_fixes_alone(box):
    said = ok(box.tfshim("fixes", PATH=str(box.bin))).stdout
    assert listed(said) == ENTRIES and f"Not shown: {len(table.FIXES)} known faults" in said


@pytest.mark.parametrize(
    ("fix_id", "parts"),
    [
        ("dot-split", ["\n  Error: Too many", "\n  tfshim: [dot-split] joined", "commands: any\n"]),
        ("known-errors", ["key expired\n    Only 1.6.0 rejects"]),
        ("wrong-each", ["commands: none\ndoctor:   looks for it\n"]),
        ("backend-changed-falsely", ["commands: init\nthe shim: only lists it\n", "applies:  no"]),
        ("transpose-null-crash", ['error:    Call to function "transpose"', "applies:  yes"]),
    ],
)
def test_one_entry(box, fix_id, parts):
    said = ok(box.standin("1.9.8").tfshim("fixes", fix_id)).stdout.replace("\r", "")
    assert [part for part in parts if part not in said] == []
    assert not re.search(r"\n\n\n|: +\n", said)
