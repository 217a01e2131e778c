import pytest
from hypothesis import given, strategies as st

from tests.sandbox import notes, ok
from tfshim import cache, settings
from tfshim.errors import ShimError
from tfshim.invocation import address


def load(here, directory="."):
    return settings.load(
        str((here.dir / directory).resolve()), cache.Inputs(), lambda: ["dot-split"]
    )


def test_lists_add_up_and_for_the_rest_the_nearest_wins(here, monkeypatch):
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
    assert (found.guard, found.history_days, found.written_for, problems) == ("warn", 3, "0.11", [])
    assert (found.allow, found.protect) == (('a.b["x,y"]', "c.*", "z"), ("one", "two", "three"))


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


@pytest.mark.parametrize(
    ("written", "patterns"),
    [
        ('["t.a "]', ("t.a",)),
        ('"t.a, t.b"', ("t.a", "t.b")),
        ('["t.a t.b;t.c\\n"]', ("t.a", "t.b", "t.c")),
        ("""['t.a["x, y]"] module.m[a b].*']""", ('t.a["x, y]"]', "module.m[a b].*")),
    ],
)
def test_patterns_as_people_write_them(here, written, patterns):
    found, problems = load(here.write({".tfshim.toml": f"protect = {written}"}))
    assert (found.protect, problems) == (patterns, [])


@given(st.lists(st.text(min_size=1, max_size=6), min_size=1, max_size=4), st.sampled_from(", ;\n"))
def test_no_key_splits_a_pattern(keys, separator):
    patterns = [f"t.a{address.index(key)}" for key in keys]
    assert settings._split(separator.join(patterns)) == patterns


@pytest.mark.parametrize("pattern", ["module.db.", '"t.a"', '["t.a"]', "t..a", "t/a"])
def test_a_pattern_that_can_match_nothing_is_named(here, monkeypatch, pattern):
    monkeypatch.setenv("TFSHIM_PROTECT", pattern)
    assert "can match nothing" in load(here)[1][0]


@pytest.mark.parametrize(
    ("name", "meant"),
    [("PROTECTED", "PROTECT"), ("PROTECT_LIST", "PROTECT"), ("GAURD", "GUARD"), ("VERSION", "")],
)
def test_a_misspelt_variable_gets_the_nearest_name(here, monkeypatch, name, meant):
    monkeypatch.setenv(f"TFSHIM_{name}", "x")
    wanted = [f"unknown variable TFSHIM_{name}. Did you mean TFSHIM_{meant}?"] if meant else []
    assert load(here)[1] == wanted


def test_only_the_variable_lifts_protect(here, monkeypatch):
    here.write(
        {".tfshim.toml": 'protect = "t"', "a/.tfshim.toml": 'guard = "off"\ndisable = "all"'}
    )
    assert load(here, "a")[0].protect == ("t",)
    monkeypatch.setenv("TFSHIM_GUARD", "off")
    assert load(here, "a")[0].protect == ()
