import pytest

from tests.fixes.helpers import NEW, ran

SAME = "No changes. Infrastructure is up-to-date.\n"


@pytest.mark.parametrize(
    ("written_for", "line", "printed", "shown", "note"),
    [
        (
            "0.14",
            "plan",
            "No changes.\x1b[1m Your infrastructure matches the configuration.\n",
            SAME,
            "said",
        ),
        ("0.11", "plan -destroy", "No changes. No objects need to be destroyed.\n", SAME, "said"),
        ("0.11", "plan", "Plan: 1 to add, 0 to change, 0 to destroy.\n", None, "the changes"),
        ("0.12", "plan", "Plan: 1 to add, 0 to change, 0 to destroy.\n", None, None),
        ("0.13", "console", '"a \\"b\\""\n', 'a "b"\n', "left out the quotes"),
        ("0.13", "console", '<<EOT\n"a"\nb\nEOT\n', '"a"\nb\n', "left out the quotes"),
        ("0.13", "console", 'tolist([\n  "a",\n])\n', None, "this list or map"),
        ("0.13", "console", "(sensitive value)\n", None, None),
        ("0.11", "state pull", "{}", "", "this state has today's format"),
    ],
)
def test_what_the_script_reads(case, written_for, line, printed, shown, note):
    ended = case(NEW, line, TFSHIM_WRITTEN_FOR=written_for).wrapped(ran(stdout=printed))
    assert ended.stdout == (printed if shown is None else shown)
    assert [said[: len(note or "")] for said in ended.stderr] == ([note] if note else [])


@pytest.mark.parametrize(
    ("version", "written_for", "line"),
    [
        (NEW, "", "plan"),
        (NEW, "1.0", "plan"),
        (NEW, "0.11", "plan -json"),
        (NEW, "0.14", "console"),
        (NEW, "0.12", "state pull"),
        ("0.13.7", "0.12", "plan"),
    ],
)
def test_left_alone(case, version, written_for, line):
    assert case(version, line, TFSHIM_WRITTEN_FOR=written_for).fix is None
