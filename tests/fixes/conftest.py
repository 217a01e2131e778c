import pytest

from tests.fixes.helpers import Case
from tfshim import notes


@pytest.fixture
def case(here, monkeypatch, request):
    """`case(VERSION, LINE, FILES, ANSWERS, **ENV)`, for the fix that the test file is named after.

    ANSWERS are the stand-in's, for the calls that the fix makes itself.
    """
    fix_id, printed = request.path.stem.removeprefix("test_").replace("_", "-"), []
    monkeypatch.setattr(notes, "write", lambda *piece: printed.append(piece))
    monkeypatch.setenv("SHELL", "bash")

    def make(version, line, files=None, answers=(), **env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        return Case(fix_id, here.write(files or {}).standin(version, answers), printed, line)

    return make
