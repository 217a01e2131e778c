import json

from tests.sandbox import ok


def test_explain_masks_values_and_runs_nothing(box):
    args = ["plan", "-var", "p=hunter2", "-target=a.b[c]"]
    said = json.loads(ok(box.standin("0.12.31").tfshim("explain", "--json", "--", *args)).stdout)
    assert said["argv"] == ["plan", "-var", "p=***", '-target=a.b["c"]']
    assert (said["binary"], said["version"]) == (box.bare_path, "0.12.31")
    assert said["fixes"] == ["address-quotes"] and box.calls() == []
    assert "hunter2" not in ok(box.tfshim("explain", "--", *args)).stdout
    assert box.explain(*args, TFSHIM_DISABLE="all")["argv"] == args


def test_output_is_utf8_in_any_locale(box):
    done = box.standin("1.15.5").tfshim("explain", "--", "output", "é", PYTHONIOENCODING="ascii")
    assert "é" in ok(done).stdout


def test_fixes_marks_what_applies_to_this_product(box):
    def applies(version):
        said = box.standin(version).tfshim("fixes", "import-stale-state", "--json")
        return json.loads(said.stdout)["applies"]

    assert [applies(v) for v in ("1.2.9", "1.3.0-beta1", "tofu-1.2.0")] == [True, False, False]
