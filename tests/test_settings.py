import pytest

from tests.sandbox import notes, ok
from tfshim import cache, settings
from tfshim.errors import ShimError


def load(here, directory="."):
    return settings.load(str((here.dir / directory).resolve()), cache.Inputs(), ["dot-split"])


def test_environment_then_nearest_project_file_then_the_users(here, monkeypatch):
    user = str(here.root / "user.toml")
    monkeypatch.setattr(settings, "user_file", lambda _: user)
    monkeypatch.setenv("TFSHIM_ALLOW", 'a.b["x,y"], c.*')
    monkeypatch.setenv("TFSHIM_PROTECT", "one")
    here.write(
        {
            user: 'guard = "off"\nhistory_days = 3\nprotect = ["three"]',
            ".tfshim.toml": 'written_for = "0.11"',
            "a/.tfshim.toml": 'guard = "warn"\nallow = ["z"]\nprotect = "two"',
        }
    )
    found, problems = load(here, "a/b")
    assert (found.guard, found.history_days, found.written_for, problems) == ("warn", 3, "", [])
    assert (found.allow, found.protect) == (('a.b["x,y"]', "c.*"), ("one", "two", "three"))


@pytest.mark.parametrize("key", settings.NOT_FOR_PROJECTS)
def test_a_repository_cannot_choose_programs_or_places(here, key):
    found, (problem,) = load(here.write({".tfshim.toml": f'{key} = "evil"'}))
    assert "evil" not in getattr(found, key) and f"TFSHIM_{key.upper()}" in problem


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(here, encoding):
    here.write({".tfshim.toml": '\r\nguard = "warn"\r\n'.encode(encoding)})
    assert load(here)[0].guard == "warn"


@pytest.mark.parametrize(
    "text",
    ["guard = ", 'guard = "no"', "written_for = 0.11", "allow = [1]", "a = " + "[" * 5000, b"\xe9"],
    ids=lambda text: text[:20],
)
def test_bad_files_are_named(here, text):
    with pytest.raises(ShimError, match=r"\.tfshim\.toml"):
        load(here.write({".tfshim.toml": text}))


def test_unknown_names_stop_an_apply_and_warn_elsewhere(box):
    box.write({".tfshim.toml": 'protcet = ["x"]\ndisable = ["dot-spilt"]'}).standin("1.15.5")
    for _ in range(2):
        first, second = notes(ok(box.shim("fmt")))
        assert "Did you mean 'protect'?" in first and "Did you mean 'dot-split'?" in second
    ok(box.shim("apply", "-auto-approve"), 1)
    assert [call["argv"] for call in box.calls()] == [["fmt"]] * 2
