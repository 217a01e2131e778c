import os
import sys

import platformdirs
import pytest

from tfshim import cache

CHANGES = {
    "a file appears": lambda here, patch: here.write({"absent": ""}),
    "a file is edited": lambda here, patch: here.write({"present": "longer"}),
    "a listing grows": lambda here, patch: here.write({"new.tf": ""}),
    "a variable that was read": lambda here, patch: patch.setenv("SEEN", "1"),
    "a setting": lambda here, patch: patch.setenv("TFSHIM_GUARD", "off"),
    "tfshim's version": lambda here, patch: patch.setattr(cache, "__version__", "next"),
}
if sys.platform != "win32":
    CHANGES["another user"] = lambda here, patch: patch.setattr(os, "geteuid", lambda: 4242)


@pytest.mark.parametrize("change", CHANGES)
def test_an_answer_lasts_until_an_input_changes(here, monkeypatch, change):
    here.write({"present": "x"})
    inputs, folder = cache.Inputs(), str(here.home / "cache")
    inputs.exists("present"), inputs.exists("absent")
    inputs.getenv("SEEN"), inputs.listdir(".", (".tf",))
    cache.remember(folder, "key", inputs, "answer")
    here.write({"unrelated": ""})
    assert cache.recall(folder, "key") == "answer"
    CHANGES[change](here, monkeypatch)
    assert cache.recall(folder, "key") is None


def test_the_launcher_looks_where_platformdirs_would(monkeypatch):
    monkeypatch.delenv("TFSHIM_HOME", raising=False)
    assert cache.location("") == platformdirs.user_cache_dir("tfshim", False)
