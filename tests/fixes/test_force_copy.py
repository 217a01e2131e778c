import json
import os
import sys
from pathlib import Path

import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, RECORD, ran
from tfshim.state import migration

DEV, PROD = state_of("t.dev", lineage="dev"), state_of("t.prod", lineage="prod")
FILES = {
    "main.tf": 'terraform {\n  backend "local" {}\n}\n',
    RECORD: {"backend": {"type": "local", "config": {"path": "dev"}}},
    "dev": DEV,
    "copy": DEV,
    "prod": PROD,
    "staging": state_of("t.staging"),
    "emptied": state_of(),
}
ADVICE = " To switch environments without copying, run `init -reconfigure`."
OVERWRITES = (
    "the new backend has another state (workspace default), and this would overwrite it." + ADVICE
)
TO = "-backend-config=path="
posix = pytest.mark.skipif(sys.platform == "win32", reason="the input is not read there")


@pytest.fixture(autouse=True)
def private_init(monkeypatch):
    """Stand in for the `init` that records the new backend in a private directory."""

    def init(call, *_words):
        path = call.invocation.value("-backend-config").removeprefix("path=")
        if path == "invalid":
            return ran(1, "Invalid backend configuration")
        (record := Path(call.path(RECORD))).parent.mkdir()
        record.write_text(json.dumps({"backend": {"type": "local", "config": {"path": path}}}))
        return ran()

    monkeypatch.setattr(migration, "ask", init)


@pytest.fixture(autouse=True)
def stdin():
    """Descriptor 0 is a pipe, and this is its other end."""
    saved, (read, write) = os.dup(0), os.pipe()
    os.dup2(read, 0)
    with open(write, "wb", buffering=0) as pipe:
        yield pipe
    os.dup2(saved, 0)
    os.close(saved)
    os.close(read)


@pytest.mark.parametrize(
    ("flags", "answer", "reason"),
    [
        (f"-force-copy {TO}prod", b"", OVERWRITES),
        (f"-force-copy {TO}prod", b"no\n", OVERWRITES),
        (f"-migrate-state {TO}prod", b"yes\n", OVERWRITES),
        (f"-migrate-state {TO}prod", b"", OVERWRITES),  # a yes may yet come
        (
            f"-force-copy {TO}invalid",
            b"",
            "cannot tell whether this would overwrite another state: `terraform init` failed: "
            "Invalid backend configuration. Run it yourself for the details." + ADVICE,
        ),
    ],
)
def test_refused(case, stdin, flags, answer, reason):
    stdin.write(answer)
    assert case(NEW, f"init {flags}", FILES).refusal() == reason


@posix
@pytest.mark.parametrize(("path", "answer"), [("prod", b"no\n"), ("invalid", b"")])
def test_an_input_that_declines_is_passed_on(case, stdin, path, answer):
    stdin.write(answer)
    init = case(NEW, f"init -migrate-state {TO}{path}", FILES)
    assert init.reason == "the input does not say yes, so no state is copied over another"
    assert (Path(init.call.stdin).read_bytes(), init.refusal()) == (answer, None)


@pytest.mark.parametrize(
    "flags",
    [
        f"-force-copy {TO}dev",
        f"-force-copy {TO}copy",
        f"-force-copy {TO}new",
        f"-force-copy {TO}emptied",
        f"-force-copy -backend=false {TO}prod",
        f"-migrate-state -input=false {TO}prod",
        f"-reconfigure {TO}prod",
        f"{TO}prod",
    ],
)
def test_left_alone(case, stdin, flags):
    stdin.write(b"yes\n")
    stdin.close()
    alike = case(NEW, f"init {flags}", FILES)
    assert (alike.reason, alike.refusal(), os.read(0, 9)) == (None, None, b"yes\n")


def test_an_approval_holds_for_one_destination(case):
    (first := case(NEW, f"init -force-copy {TO}prod", FILES)).refusal()
    assert case(NEW, f"init -force-copy {TO}prod", TFSHIM_APPROVE=first.code).refusal() is None
    assert case(NEW, f"init -force-copy {TO}staging", TFSHIM_APPROVE=first.code).refusal()


@posix
@pytest.mark.parametrize(
    ("flag", "reason"), [("-migrate-state", None), ("-force-copy", OVERWRITES)]
)
def test_a_person_at_a_terminal_decides_if_terraform_asks(case, monkeypatch, flag, reason):
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor == 0)
    assert case(NEW, f"init {flag} {TO}prod", FILES).refusal() == reason


def test_force_copy_never_reads_the_input(case, stdin):
    stdin.write(b"no\n")
    stdin.close()
    assert (case(NEW, f"init -force-copy {TO}prod", FILES).reason, os.read(0, 9)) == (None, b"no\n")
