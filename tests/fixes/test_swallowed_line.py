import pytest

from tests.fixes.helpers import NEW, PROJECT, split


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        (r'import│t.k[\a b"] an id', 'import│t.k["a b"]│an id'),
        (r'plan│-target=t.k[\a b"] -var s=x', 'plan│-target=t.k["a b"]│-var│s=x'),
        (r'plan│-var│l=[\a","b"] -input=false', 'plan│-var│l=["a","b"]│-input=false'),
        (r'state│mv│t.k[\a b"] t.k["c"]', 'state│mv│t.k["a b"]│t.k["c"]'),
    ],
)
def test_split(case, line, meant):
    assert case(NEW, line, PROJECT).typed == split(meant)


@pytest.mark.parametrize(
    "line",
    [r'plan│-var│s=[\w"]+ -no-color', r'import│t.a│b.c[\d"] e', 'state│rm│t.k["a b"]'],
)
def test_left_alone(case, line):
    assert case(NEW, line, PROJECT).typed == split(line)
