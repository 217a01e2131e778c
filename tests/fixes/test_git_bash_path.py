import pytest

from tests.fixes.helpers import NEW, PROJECT, split

REASON = "removed the directory that Git Bash put in front of the id"
GIT_BASH = {"MSYSTEM": "MINGW64"}
PREFIXED = "import│t.n│C:/Program Files/Git/subscriptions/0"


@pytest.mark.parametrize(
    ("line", "env"),
    [
        (PREFIXED, GIT_BASH),
        ("import t.n D:/git/subscriptions/0", GIT_BASH | {"EXEPATH": "D:\\git"}),
        ("import t.n D:/git/subscriptions/0", GIT_BASH | {"EXEPATH": "D:\\git\\bin\\"}),
    ],
)
def test_mended(case, line, env):
    assert case(NEW, line, **env).rewritten == (["import", "t.n", "/subscriptions/0"], REASON)


@pytest.mark.parametrize(
    ("line", "env"),
    [
        (PREFIXED, {}),
        (PREFIXED, GIT_BASH | {"MSYS_NO_PATHCONV": "1"}),
        (PREFIXED, GIT_BASH | {"EXEPATH": "D:\\git"}),
        (PREFIXED + "│more", GIT_BASH),
        ("import│t.n│C:/Program Files/GitHub/x", GIT_BASH),
        ("import t.n /subscriptions/0", GIT_BASH),
        ("import t.n far/main.tf.json", GIT_BASH | {"EXEPATH": "far"}),  # a file that exists
    ],
)
def test_left_alone(case, line, env):
    assert case(NEW, line, PROJECT, **env).rewritten == (split(line), None)
