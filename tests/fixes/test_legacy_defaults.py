import pytest

from tests.fixes.helpers import NEW, RECORD, REMOTE, TOFU, split

MOVED = REMOTE | {"main.tf": 'terraform {\n  backend "http" {\n    address = "new"\n  }\n}\n'}
UNMOVED = REMOTE | {"main.tf": 'terraform {\n  backend "http" {}\n}\n'}


@pytest.mark.parametrize(
    ("version", "written_for", "line", "files", "added"),
    [
        ("0.11.0", "0.10", "apply -input=false", {}, "-auto-approve"),
        (NEW, "0.9", "apply", {}, "-auto-approve"),
        (NEW, "0.14", "init", MOVED, "-migrate-state"),
        ("1.7.0", "1.6", "graph -draw-cycles", {}, "-type=plan"),
    ],
)
def test_mended(case, version, written_for, line, files, added):
    reason = f"added {added}, which was the default in Terraform {written_for}"
    mended = case(version, line, files, TFSHIM_WRITTEN_FOR=written_for)
    assert mended.rewritten == ([*split(line), added], reason)
    assert mended.route.guarded == line.startswith("apply")


@pytest.mark.parametrize(
    ("version", "written_for", "line", "files"),
    [
        (NEW, "", "apply", {}),
        (NEW, "0.11", "apply", {}),
        ("0.10.8", "0.10", "apply", {}),
        (NEW, "0.10", "apply -auto-approve=false", {}),
        (NEW, "0.10", "apply -destroy", {}),
        (NEW, "0.10", "apply p", {"p": "PK"}),
        (NEW, "0.10", "destroy", {}),
        (NEW, "0.14", "init", UNMOVED),
        (
            NEW,
            "0.14",
            "init",
            UNMOVED | {RECORD: {"backend": {"type": "http", "config": {"a": "b"}}}},
        ),
        (NEW, "0.14", "init -input=false", MOVED),
        (NEW, "0.14", "init -reconfigure", MOVED),
        (NEW, "1.0", "init", MOVED),
        (NEW, "0.11", "graph -type=apply", {}),
        (TOFU, "0.11", "graph", {}),
    ],
)
def test_left_alone(case, version, written_for, line, files):
    alike = case(version, line, files, TFSHIM_WRITTEN_FOR=written_for)
    assert alike.rewritten == (split(line), None)
