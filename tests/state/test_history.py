"""The stored history: what an earlier release left, how copies expire, and which state is whose."""

import json
import os
import sys
import time
from pathlib import Path

import pytest

from tests.builders import call_of, decoded, ids, state_of
from tests.sandbox import ok
from tfshim.configuration.backend import Backend
from tfshim.state import attribution, expiry, history, places, stores, transaction

DAY = 86400


@pytest.fixture
def format_1(box):
    """As release 0.1.0 left it: a `state rm`, and then a `state mv` to another file."""
    text = Path(__file__).with_name("format-1.json").read_text()
    text = text.replace("$DIRECTORY/", json.dumps(f"{box.dir}{os.sep}")[1:-1])
    files = json.loads(text.replace("$DIRECTORY", json.dumps(str(box.dir))[1:-1]))
    files |= {n: record | {"days": 10**6} for n, record in files.items() if n.endswith(".json")}
    return box.write(files).standin("0.12.31")


def listed(box):
    return json.loads(ok(box.tfshim("history", "--json")).stdout)


@pytest.mark.parametrize("half", [0, 1])
def test_format_1_is_listed_and_undone_with_its_two_halves_as_one(format_1, half):
    box = format_1
    move, removal = listed(box)
    assert (move["action"], len(move["writes"]), removal["format"]) == ("state mv", 2, 1)
    ok(box.tfshim("undo", Path(move["writes"][half]["backup"]).stem))
    assert (len(ids(box.state())), ids(box.state("other.tfstate"))) == (2, {})
    ok(box.tfshim("undo", removal["id"]))
    assert sorted(ids(box.state())) == [f"random_uuid.{name}" for name in "abc"]


def test_one_half_alone_is_not_undone(format_1):
    first, second = (Path(write["backup"]) for write in listed(format_1)[0]["writes"])
    first.with_suffix(".json").unlink()
    assert "would then be in no state" in ok(format_1.tfshim("undo", second.stem), 1).stderr


def test_a_push_of_format_1_may_have_gone_to_another_backend(format_1):
    box, (_, removal) = format_1, listed(format_1)
    path = Path(removal["backup"]).with_suffix(".json")
    record = json.loads(path.read_text()) | {"action": "state push", "location": "http"}
    box.write({path: record, ".terraform/terraform.tfstate": {"backend": {"type": "http"}}})
    assert "which backend" in ok(box.tfshim("undo", removal["id"]), 77).stderr


@pytest.fixture
def edit(here):
    """Each call makes one write, and returns its id."""
    here.write({"terraform.tfstate": state_of(*(f"t.n[{n}]" for n in range(9)))})

    def write(**settings):
        store = stores.source(call_of("1.15.5", "apply", home=here.env["TFSHIM_HOME"], **settings))

        def shorter(state):
            (resource,) = state.resources
            return state.with_resources([resource._replace(instances=resource.instances[1:])])

        return transaction.change(store, "test", shorter).id

    return write


def kept(here):
    settings = call_of("1.15.5", home=here.env["TFSHIM_HOME"]).settings
    expiry.sweep(settings)
    found = [record.id for record in history.records(settings)]
    assert sorted(backup.stem for backup in here.backups()) == sorted(found)
    return found


@pytest.mark.parametrize("command", ["version", "plan"])
def test_a_copy_expires_though_nothing_is_edited_again(here, edit, command):
    old, lasting, new = edit(), edit(history_days=500), edit()
    ok(here.standin("1.15.5").shim(command))
    for name in (old, lasting):
        path = here.home / "tfshim" / "history" / f"{name}.json"
        record = json.loads(path.read_text())
        here.write({path: record | {"time": record["time"] - 400 * DAY}})
    os.utime(here.home / "tfshim" / "cache" / "swept", (0, time.time() - 7200))
    assert ok(here.shim(command)).stderr == ""
    assert [backup.stem for backup in here.backups()] == sorted([lasting, new])


@pytest.mark.skipif(sys.platform != "linux", reason="needs the boot's id")
@pytest.mark.parametrize("jump", [400 * DAY, -400 * DAY])
def test_a_clock_that_jumps_evicts_nothing_and_keeps_the_order(here, edit, monkeypatch, jump):
    first, real = edit(), time.time
    with monkeypatch.context() as jumped:
        jumped.setattr(time, "time", lambda: real() + jump)
        second = edit()
        assert kept(here) == [second, first]
    assert [edit(), second, first] == kept(here)


def test_after_a_reboot_the_clock_is_believed(here, edit, monkeypatch):
    made, real = edit(), time.time
    monkeypatch.setattr(expiry, "_boot", lambda: ("another", 5))
    for days, left in ((13, [made]), (15, [])):
        monkeypatch.setattr(time, "time", lambda days=days: real() + days * DAY)
        assert kept(here) == left


def test_the_oldest_copies_of_a_large_state_make_room(here, edit, monkeypatch):
    monkeypatch.setattr(expiry, "MOST_BYTES_PER_STATE", 2.5 * len(here.read()))
    made = [edit() for _ in range(3)]
    assert kept(here) == made[:0:-1]


S3 = {"bucket": "b", "key": "live"}


@pytest.mark.parametrize(
    ("kind", "one", "other", "same"),
    [
        ("s3", S3, S3 | {"profile": "me", "access_key": "A", "secret_key": "B", "acl": None}, True),
        ("s3", S3, S3 | {"assume_role": {"role_arn": "x"}, "use_lockfile": True}, True),
        ("s3", S3, S3 | {"key": "trial"}, False),
        ("s3", S3, S3 | {"endpoints": {"s3": "http://127.0.0.1:9"}}, False),
        ("http", {"address": "http://a:1@h/s?token=1"}, {"address": "http://h/s"}, True),
        ("http", {"address": "http://h/s?name=live"}, {"address": "http://h/s?name=trial"}, False),
        ("pg", {"conn_str": "host=h password=1"}, {"conn_str": "host=h password=2"}, True),
        ("kubernetes", {"secret_suffix": "live"}, {"secret_suffix": "trial"}, False),
        ("azurerm", {"key": "live", "sas_token": "1"}, {"key": "live"}, True),
        ("remote", {"workspaces": [{"name": "a"}]}, {"workspaces": {"name": "b"}}, False),
        ("later", {"shelf": "a"}, {"shelf": "b"}, False),
    ],
)
def test_a_place_is_told_without_its_credentials(kind, one, other, same):
    call = call_of("1.15.5", "plan")
    assert (len({places.digest(call, Backend(kind, each)) for each in (one, other)}) == 1) is same


def test_a_place_can_come_from_the_environment():
    call = call_of("1.15.5", "plan")
    calls = (call._replace(variables=(("TF_HTTP_ADDRESS", url),)) for url in ("a", "b"))
    assert len({places.digest(each, Backend("http", {"address": None})) for each in calls}) == 2


@pytest.mark.parametrize(
    ("line", "after", "ours"),
    [
        ("state rm|t.a", ["t.n[0]", "t.n[1]"], True),
        ("state rm|t.n", ["t.a"], True),
        ("state rm|t.n[0]", ["t.a"], False),
        ("state rm|t.typo", ["t.a", "t.n[0]", "t.n[1]", "t.new"], False),
        ("state rm|t.a", ["t.n[0]", "t.n[1]", "t.new"], False),
        ("state mv|t.a|module.m.t.a", ["module.m.t.a", "t.n[0]", "t.n[1]"], True),
        ("state mv|t.a|t.b", ["t.bb", "t.n[0]", "t.n[1]"], False),
        ("import|t.b", ["t.a", "t.n[0]", "t.n[1]", "t.b", "u.b-1"], True),
        ("import|t.b", ["t.a", "t.n[0]", "t.n[1]", "t.b", "t.c"], False),
        ("taint|t.a", ["t.n[0]", "t.n[1]"], False),
    ],
)
def test_a_change_is_the_commands_only_if_it_is_what_it_named(line, after, ours):
    action, *names = line.split("|")
    before = decoded(state_of("t.a", "t.n[0]", "t.n[1]"))
    assert attribution.explains(action, names, before, decoded(state_of(*after, serial=4))) is ours


@pytest.mark.parametrize(
    ("scope", "name", "expected"),
    [
        ("t.n", 't.n["a"]', True),
        ("t.n[0]", "t.n", True),
        ("t.n[0]", "t.n[1]", False),
        ("t.n", "t.nn", False),
        ("module.m", 'module.m["x"].module.o.t.n (deposed 1)', True),
        ('module.m["x"]', 'module.m["y"].t.n', False),
        ("module.m", "t.n", False),
        ("t.n", "module.m.t.n", False),
    ],
)
def test_what_an_address_selects(scope, name, expected):
    assert bool(attribution.selected([scope], [name])) is expected
