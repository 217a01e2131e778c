import codecs
import io
import sys
from pathlib import Path

import pytest

from tests.fixes.helpers import NEW, Ended, ran, split

TEXT = '{"key": "é"}'
GARBLED = codecs.BOM_UTF16_LE + TEXT.encode().decode("cp437").encode("utf-16-le")


def piped(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("version", "start", "name", "encoding"),
    [
        (NEW, "plan -var-file", "v.tfvars", "utf-16"),
        (NEW, "plan -var-file", "v.tfvars.json", "utf-8-sig"),
        (NEW, "init -backend-config", "b.hcl", "utf-32"),
        (NEW, "state push", "s", "utf-16-be"),
        (NEW, "state push", "s", "utf-8-sig"),
        ("0.11.14", "plan -var-file", "v.tfvars", "utf-8-sig"),
    ],
)
def test_copied(case, version, start, name, encoding):
    mended = case(version, f"{start} {name}", {name: TEXT.encode(encoding)})
    *words, copy = mended.typed
    assert (words, Path(copy).name, Path(copy).read_bytes()) == (split(start), name, TEXT.encode())
    assert mended.reason == f"Terraform cannot read {name}; using a UTF-8 copy"
    assert mended.box.read(name) == TEXT.encode(encoding)


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("plan -var-file=f", "utf-8"),
        ("plan -var-file=f", "utf-8-sig"),
        ("plan -var-file=missing -out=f", "utf-16"),
        ("state push f", "utf-8"),
        ("state push f more", "utf-16"),
    ],
)
def test_left_alone(case, line, encoding):
    assert case(NEW, line, {"f": TEXT.encode(encoding)}).rewritten == (split(line), None)


@pytest.mark.parametrize(
    ("given", "passed", "said"),
    [
        (
            TEXT.encode("utf-16"),
            TEXT.encode(),
            ["Terraform cannot read the encoding of stdin; using a UTF-8 copy"],
        ),
        (TEXT.encode(), TEXT.encode(), []),
        (
            GARBLED,
            GARBLED,
            [
                "the shell garbled the non-ASCII text in this state, and pushing it would corrupt "
                'names and values. Pull it again with: cmd /c "terraform state pull > state.json"'
            ],
        ),
    ],
    ids=["utf-16", "utf-8", "garbled"],
)
def test_stdin(case, monkeypatch, given, passed, said):
    piped(monkeypatch, given)
    push = case(NEW, "state push -")
    assert push.wrapped(ran()) == Ended(0, ["state push -"], said)
    assert Path(push.runs[0].stdin).read_bytes() == passed


def test_garbled_state_is_not_made_pushable(box):
    box.write({"s": GARBLED}).standin(NEW)
    assert "garbled" in box.shim("state", "push", "s").stderr
    assert box.calls()[-1]["argv"] == ["state", "push", "s"]
