import os
import sys

import platformdirs
import pytest

from tfshim import cache
from tfshim.releases import required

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


PINNED = 'terraform {\n  required_version = ">= 1.0"\n}\n'
OTHER = 'resource "t" "a" {}\n'


@pytest.mark.parametrize(
    ("files", "holds"),
    [
        ({"main.tf": PINNED + OTHER}, True),
        ({"main.tf": OTHER + PINNED}, True),
        ({"other.tf": OTHER * 2, "new.tf": OTHER}, True),
        ({"other.tf": None}, True),
        ({"main.tf": PINNED.replace("1.0", "2.0")}, False),
        ({"main.tf": f"/*\n{PINNED}*/\n"}, False),
        ({"main.tf": PINNED.replace("  required", "# required")}, False),
        ({"main.tf": PINNED.replace("terraform", "locals")}, False),
        ({"main.tf": PINNED + PINNED}, False),
        ({"main.tf": None}, False),
        ({"main.tofu": OTHER}, False),
        ({"new.tf": PINNED}, False),
        ({"other.tf": PINNED.encode("utf-16")}, False),
    ],
)
def test_only_an_edit_that_can_change_required_version_counts(here, files, holds):
    here.write({"main.tf": PINNED, "other.tf": OTHER})
    required.of_root(str(here.dir), "terraform", inputs := cache.Inputs())
    cache.remember(str(here.tmp), "key", inputs, "answer")
    for name, text in files.items():
        here.write({name: text}) if text else (here.dir / name).unlink()
    assert (cache.recall(str(here.tmp), "key") == "answer") is holds
