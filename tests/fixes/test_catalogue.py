"""The catalogue as a whole, and the fixes that no installable release can show."""

import json
import os
import zipfile
from pathlib import Path

import pytest

from tests import catalogue_page
from tests.builders import call_of, state_of
from tests.sandbox import notes, ok
from tfshim import catalogue, fixes
from tfshim.plans import plan


def test_each_file_is_listed_under_its_own_name():
    files = [path.stem.replace("_", "-") for path in Path(fixes.__file__).parent.glob("[a-z]*.py")]
    assert sorted(files) == sorted(catalogue.load(name).id for name in catalogue.FILES)


def test_each_fix_has_its_test_file():
    modules = {path.stem for path in Path(fixes.__file__).parent.glob("[a-z]*.py")}
    tested = {path.stem.removeprefix("test_") for path in Path(__file__).parent.glob("test_*.py")}
    assert tested - {"catalogue", "hints", "faults"} == modules


def test_the_documented_catalogue_is_current():
    for name, render in catalogue_page.PAGES.items():
        assert (catalogue_page.DOCS / name).read_text("utf-8") == render(), "run `make docs`"


@pytest.mark.parametrize(("version", "status"), [("1.1.0", 77), ("1.1.1", 77), ("1.1.2", 0)])
def test_releases_that_can_wipe_the_state(box, version, status):
    ok(box.standin(version).shim("destroy", "-auto-approve"), status)
    assert len(box.calls()) == (status == 0)


def test_the_stamp_of_a_state_with_sorted_keys_is_found(box):
    state = json.dumps(state_of("t.a", "t.b", "t.c", writer="0.13.7"), sort_keys=True, indent=2)
    ok(box.write({"terraform.tfstate": state}).standin("1.15.5").shim("taint", "t.a"), 77)


def test_retries_end_and_an_apply_is_never_retried(box):
    timeout = {"exit": 1, "stderr": "Error: net/http: TLS\nhandshake timeout\n"}
    box.standin("1.15.5", {"get": [timeout, {"exit": 3}], "apply": timeout})
    assert len(notes(ok(box.shim("get"), 3))) == 1
    ok(box.write({"p": "PK"}).shim("apply", "p", TFSHIM_GUARD_SAVED_PLANS="no"), 1)
    assert [call["command"] for call in box.calls()] == ["get", "get", "apply"]


@pytest.mark.parametrize(("cause", "runs"), [("503", 2), ("dial tcp: no such host", 1)])
def test_a_registry_that_gave_up_in_opentofus_words(box, cause, runs):
    failure = {"exit": 1, "stderr": f"Error: x: request failed after 2 attempts: {cause}\n"}
    ok(box.standin("tofu-1.11.5", {"get": [failure, {}]}).shim("get"), 2 - runs)
    assert len(box.calls()) == runs


def test_flags_of_opentofu_1_12_stay_out_of_the_shims_own_plan(box):
    box.standin("tofu-1.12.0", {"plan": {"stdout": "No changes. \n"}, "apply": {}})
    flags = ["-suppress-forget-errors", f"-json-into={os.devnull}"]
    ok(box.shim("destroy", "-auto-approve", *flags, TFSHIM_PROTECT="a"))
    assert [set(flags) & set(call["argv"]) for call in box.calls()] == [set(), set(flags)]


@pytest.mark.parametrize(("version", "same"), [("1.0.11", False), ("1.1.0", True)])
def test_a_plan_loses_its_lineage_only_where_show_then_skips_its_check(here, version, same):
    with zipfile.ZipFile("p", "w") as archive:
        archive.writestr("tfstate", json.dumps(state_of()))
    call, path = call_of(version, "plan"), here.standin(version).bare_path
    plan.shown(call._replace(binary=call.binary._replace(path=path)), "p")
    assert (here.calls()[0]["argv"][-1] == "p") is same
