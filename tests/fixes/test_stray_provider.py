import pytest

from tests.fixes.helpers import NEW, ran

HOST = "registry.example"


def explanation(case, configured, stored, missing):
    lists = (
        "".join(f"provider[{HOST}/{name}]\n" for name in n.split()) for n in (configured, stored)
    )
    listing = "Providers required by state:\n".join(lists)
    init = case(NEW, "init", answers={"providers": {"stdout": listing}})
    error = f"provider {HOST}/{missing} was not found in any of the search locations"
    return init.explanation(ran(1, f"Failed to query available provider packages\n\n{error}"))


@pytest.mark.parametrize(
    ("configured", "stored", "missing", "words"),
    [
        ("new/a", "old/a", "old/a", f"replace-provider {HOST}/old/a {HOST}/new/a`"),
        ("new/ab", "old/a", "old/a", f"only the state needs {HOST}/old/a,"),
        ("new/a other/a", "old/a", "old/a", f"only the state needs {HOST}/old/a,"),
        ("new/a new/b", "old/a", "new/b", "providers mirror DIR"),
        ("old/a", "old/a", "old/a", "providers mirror DIR"),
    ],
)
def test_advice(case, configured, stored, missing, words):
    assert words in explanation(case, configured, stored, missing)


def test_a_legacy_address_has_its_own_fix(case):
    failed = ran(1, "Failed to install provider\n\nInvalid legacy provider address")
    assert case(NEW, "init").explanation(failed) is None
