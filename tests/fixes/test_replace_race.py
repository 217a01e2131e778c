import pytest

from tests.fixes.helpers import RECORD, TOFU

TRIGGERED = {"main.tf": 'resource "t" "a" {\n lifecycle {\n  replace_triggered_by = [t.b]\n }\n}\n'}
AS_JSON = {
    "m.tf.json": {"resource": {"t": {"a": {"lifecycle": {"replace_triggered_by": ["t.b"]}}}}}
}


def replacing(count):
    return " ".join(f"-replace=t.r{n}" for n in range(count))


@pytest.mark.parametrize(
    ("version", "count", "files"),
    [("1.2.0", 3, TRIGGERED), ("1.14.0", 5, AS_JSON), (TOFU, 9, TRIGGERED)],
)
def test_serial(case, version, count, files):
    plan = case(version, f"plan -parallelism=30 {replacing(count)}", files)
    assert plan.typed == ["plan", *replacing(count).split(), "-parallelism=1"]


def test_a_remote_run_gets_only_a_note(case):
    plan = case(
        "1.13.5", f"plan {replacing(3)}", TRIGGERED | {RECORD: {"backend": {"type": "cloud"}}}
    )
    assert "-parallelism=1" not in plan.typed and plan.reason.endswith("one -replace at a time")


@pytest.mark.parametrize(
    ("version", "count", "files"),
    [
        ("1.14.1", 3, TRIGGERED),
        ("1.13.5", 2, TRIGGERED),
        ("1.13.5", 3, {"main.tf": "# lifecycle { replace_triggered_by = [] }\n"}),
    ],
)
def test_left_alone(case, version, count, files):
    assert case(version, f"plan {replacing(count)}", files).reason is None
