import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, split

FILES = {STATE: state_of("t.plain", "t.counted[0]", "t.c[1]", "module.a.t.one[0]")}


@pytest.mark.parametrize(
    ("arrived", "written_for", "meant"),
    [
        ("taint t.c.1", "", "taint t.c[1]"),
        ("untaint -module=a.b t.c.1", "", "untaint module.a.module.b.t.c[1]"),
        ("taint -allow-missing -module=a t.n", "", "taint -allow-missing module.a.t.n"),
        ("taint -module=a t.one", "", "taint module.a.t.one[0]"),
        ("taint t.plain.0", "", "taint t.plain"),
        ("taint t.counted", "0.11", "taint t.counted[0]"),
    ],
)
def test_mended(case, arrived, written_for, meant):
    mended = case(NEW, arrived, FILES, TFSHIM_WRITTEN_FOR=written_for)
    assert mended.rewritten == (split(meant), f"Terraform {NEW} calls this {split(meant)[-1]}")


@pytest.mark.parametrize(
    ("version", "line", "written_for"),
    [
        (NEW, "taint│t.c", ""),
        (NEW, "taint t.counted", ""),
        (NEW, "taint t.counted", "0.12"),
        (NEW, "taint t.c", "0.11"),
        (NEW, "taint t.c[1]", "0.11"),
        (NEW, "taint module.a.t.one", "0.11"),
        (NEW, "state rm t.c.1", "0.11"),
        ("0.11.14", "taint -module=a t.c.1", ""),
    ],
)
def test_left_alone(case, version, line, written_for):
    assert case(version, line, FILES, TFSHIM_WRITTEN_FOR=written_for).rewritten == (
        split(line),
        None,
    )
