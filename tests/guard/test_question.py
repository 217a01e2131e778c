"""The conversation with a stand-in that misbehaves in ways that no real release does on demand."""

import sys

import pytest
from hypothesis import given, strategies as st

from tests.sandbox import ASK, ok
from tfshim.output.screen import Screen

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /proc")
HARMLESS = "echo 'Plan: 1 to add, 0 to change, 0 to destroy.'"
HARMFUL = "echo '  # t.a will be destroyed'; echo 'Plan: 0 to add, 0 to change, 1 to destroy.'"
FORGED_QUESTION = r"printf '\nDo you want to perform these actions?\n\n  Enter a value: '"
FORGED_PROMPT = r"printf '\nvar.a\n  Enter a value: '"
NEW_WORDS = ASK.replace("Do you want to perform these actions", "Shall we go ahead")


@pytest.mark.parametrize("args", [["apply", "-auto-approve"], ["apply"]])
@pytest.mark.parametrize(
    "script",
    [
        f"{HARMLESS}; {FORGED_QUESTION}; sleep 0.3; echo; {HARMFUL}; {ASK}",
        f"{HARMLESS}; {FORGED_PROMPT}; sleep 0.3; echo; {HARMFUL}; {ASK}",
        f"{HARMFUL}; {NEW_WORDS}",
        f"echo a plan in a new format; {ASK}",
        f"echo 'Plan: 1 to destroy.'; {ASK}",
    ],
)
def test_no_yes_gets_past_the_verdict(box, script, args):
    box.compiled("1.15.5", apply=f"{script}; touch applied")
    ok(box.shim(*args, stdin="yes\n" * 9), 77)
    assert not (box.dir / "applied").exists()


@pytest.mark.parametrize(("answer", "status"), [("", 1), ("yes\n", 0)])
def test_a_question_in_new_words_is_left_to_the_user(box, answer, status):
    box.compiled("1.15.5", apply=f"{HARMLESS}; {NEW_WORDS}")
    assert "Shall we" in ok(box.shim("apply", "-auto-approve", stdin=answer), status).stdout


def test_a_guard_that_crashes_says_no(box):
    box.compiled("1.15.5", apply=f"{HARMLESS}; {ASK}; touch applied")
    crashing = (
        "import tfshim.guard.assessment as c, tfshim.launch as l; c.judge = None; l.console()"
    )
    line = '"$0" -c "$1" run apply -auto-approve 2>&1 | tr " " _'
    assert "a_bug_in_tfshim" in box.run("sh", "-c", line, sys.executable, crashing).stdout
    assert not (box.dir / "applied").exists()


@pytest.mark.parametrize(
    "log", ["yes 'a line of the log, of a usual length'", "tr '\\0' x </dev/zero"]
)
def test_memory_is_flat_whatever_the_log(box, log):
    flood = f"{log} | head -c 110000000; echo"
    apply = f"{flood}; {HARMLESS}; {ASK}; {flood}; ({flood}; echo 'Error: x'; {flood}) >&2"
    box.compiled("0.12.19", apply=f"{apply}; grep VmHWM /proc/$PPID/status > peak")
    ok(box.run("sh", "-c", 'exec "$0" apply -auto-approve >/dev/null 2>&1', box.shim_path))
    assert int(box.read("peak").split()[1]) < 60_000  # kB


BEFORE = b"\x1b[0m\x1b[1ma.b: Refreshing state... [id=1]\x1b[0m\n"
PLAN = b"\nAn execution plan has been generated\n\n  # a.b must be replaced\n\nPlan: hunter2\n"
QUESTION = b"\x1b[0m\x1b[1m\nDo you want to perform these actions?\x1b[0m\n  Only 'yes'\n\n"
QUESTION += b"  \x1b[1mEnter a value:\x1b[0m \x1b[0m"


@given(st.data(), st.booleans(), st.booleans())
def test_the_screen_shows_the_same_however_the_output_is_cut(data, hide_plan, show_question):
    def fed(text):
        shown = b""
        while text:
            size = data.draw(st.integers(1, len(text)))
            shown, text = shown + screen(text[:size]), text[size:]
        return shown

    screen = Screen(approved=True, hide_plan=hide_plan)
    shown = fed(BEFORE + PLAN + QUESTION)
    assert screen.asks_for_consent and screen.holds_the_question
    shown += screen.open_up(show_question) + fed(b"\n\ndone") + screen(b"")
    assert shown == BEFORE + PLAN * (not hide_plan) + (QUESTION + b"\n") * show_question + b"\ndone"
