import pytest

from tests.fixes.helpers import NEW, PROJECT, ran, split
from tests.sandbox import notes, ok

ADVICE = (
    ", and tfshim does not guess. In bash, write each one in full as an argument of its own, "
    "like this: "
)


@pytest.mark.parametrize(
    ("arrived", "meant", "using"),
    [
        (
            "state│mv│t.c[1]│module.far.t.n[1]",
            'state│mv│t.c[1]│module.far.t.n["1"]',
            'module.far.t.n["1"]',
        ),
        (
            'state│rm│t.k["a│b"]│t.k[│a│b]',
            'state│rm│t.k["a b"]│t.k["a b"]',
            't.k["a b"]',
        ),
        (
            'plan│-target│t.k["a│b"]│-replace=t.k[x]',
            'plan│-target│t.k["a b"]│-replace=t.k["x"]',
            't.k["a b"], t.k["x"]',
        ),
        ('taint t.k[\\"x\\"]', 'taint t.k["x"]', 't.k["x"]'),
        ("state show 't.c[1]'", "state show t.c[1]", "t.c[1]"),
        (
            "import module.far.t.n[x] id[x]",
            'import module.far.t.n["x"] id[x]',
            'module.far.t.n["x"]',
        ),
    ],
)
def test_mended(case, arrived, meant, using):
    reason = f"the shell damaged the quotes; using {using}"
    assert case(NEW, arrived, PROJECT).rewritten == (split(meant), reason)


@pytest.mark.parametrize(
    ("version", "line"),
    [
        (NEW, 'plan│-target=t.k["a⍽b"]'),
        (NEW, "state│mv│-state-out=other│t.c[1]│module.far.t.n[1]"),
        (NEW, "state rm t.c[1]"),
        (NEW, "plan -target=t.k[$KEY]"),
        (NEW, "import t.n t.k[x]"),
        ("0.11.14", "state rm t.k[x]"),
        (NEW, 'plan│-out│t.k["a│b"]'),
    ],
)
def test_left_alone(case, version, line):
    assert case(version, line, PROJECT).rewritten == (split(line), None)


@pytest.mark.parametrize(
    ("line", "problem", "example"),
    [
        ("plan -target=", "is empty", "-target="),
        ("plan -target=t.n[]", "is incomplete or unclear", "-target="),
        ("state rm t.n[", "is incomplete or unclear", ""),
    ],
)
def test_explained(case, line, problem, example):
    expected = f"""an address {problem}{ADVICE}'{example}aws_instance.web["blue"]'"""
    assert case(NEW, line).explanation(ran(1, "Invalid target")) == expected


@pytest.mark.parametrize(
    ("line", "status"), [("plan -target=t.n[]", 0), ("plan -target=t.n[0]", 1)]
)
def test_not_explained(case, line, status):
    assert case(NEW, line).explanation(ran(status)) is None


@pytest.mark.parametrize("flag", ["-target=", "-target=t.n[]"])
def test_what_cannot_be_recovered_fails_with_advice(box, flag):
    done = box.standin(NEW, {"plan": {"exit": 1}}).shim("plan", flag, SHELL="/bin/zsh")
    (note,) = notes(ok(done, 1))
    assert note.endswith("""'-target=aws_instance.web["blue"]'""") and "zsh" in note
    assert box.calls()[0]["argv"] == ["plan", flag]
