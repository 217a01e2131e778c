"""One command line on its real route, and one fix's stages called in this process."""

import io
import json
import os
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from tests.builders import state_of
from tfshim import catalogue, notes, route
from tfshim.errors import Refusal
from tfshim.output import result
from tfshim.state import document, stale, stores

NEW, TOFU = "1.15.5", "tofu-1.11.5"
STATE, RECORD = "terraform.tfstate", ".terraform/terraform.tfstate"
REMOTE = {RECORD: {"version": 3, "backend": {"type": "http", "config": {}}}}
PROJECT = {
    "main.tf": 'module "far" {\n  source = "a/b/c"\n}\nvariable "l" {\n  type = list(string)\n}\n',
    ".terraform/modules/modules.json": {"Modules": [{"Key": "far", "Dir": "far"}]},
    "far/main.tf.json": {"resource": {"t": {"n": {"for_each": "${var.x}"}}}},
    "prod.tfvars": "",
    ".plan": "PK",
    "a\u00a0b.tfvars": "",
    STATE: state_of('t.k["a b"]', "t.c[1]"),
}


def split(line):
    """Words are divided by │, or by spaces in a line with no │. ⍽ is a non-breaking space."""
    return line.replace("⍽", "\u00a0").split("│" if "│" in line else " ")


def ran(status=0, *errors, stdout="", events=False, interrupted=False):
    """How a run of Terraform ended, with its errors held back."""
    stderr = "".join(f"Error: {error}\n" for error in errors).encode()
    ended = result.read(status, stdout.encode(), stderr, events)
    return ended._replace(interrupted=interrupted, pending=((notes.STDERR, stderr),))


def message(*fields):
    """A short protobuf message, from pairs of a field's number and a number, text or bytes."""
    data = b""
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        tag = number << 3 | (0 if isinstance(value, int) else 2)
        data += bytes([tag] if tag < 128 else [tag & 127 | 128, tag >> 7])
        data += bytes([value]) if isinstance(value, int) else bytes([len(value)]) + value
    return data


def plan_of(state, backend="local", workspace="default", fields=(), members=()):
    """A saved plan. Its protobuf has only its version, its backend and these other fields."""
    place = message((1, backend), (3, workspace))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("tfstate", json.dumps(state, indent=2))
        archive.writestr("tfplan", message((1, 3), (13, place), *fields))
        for name, text in dict(members).items():
            archive.writestr(name, text)
    return data.getvalue()


def with_each(state, each):
    return state | {"resources": [entry | {"each": each} for entry in state["resources"]]}


def aged(*old, new=()):
    """A state in which `old` have an attribute that SCHEMA lacks, and `new` do not."""
    state = state_of(*sorted((*old, *new)))
    for instance in (i for entry in state["resources"] for i in entry["instances"]):
        instance["attributes"] |= {"gone": 1} if instance["attributes"]["id"] in old else {}
    return state


_TYPES = {"t": {"block": {"attributes": {"id": {}}}}}
_SCHEMAS = {"provider_schemas": {"p": {"resource_schemas": _TYPES, "data_source_schemas": _TYPES}}}
SCHEMA = {"providers schema": {"stdout": json.dumps(_SCHEMAS)}}


def let_a_plan_see(monkeypatch, state):
    """Stand in for the plan that has the providers upgrade their instances."""

    def plan(_call, *words):
        (path,) = (word.removeprefix("-out=") for word in words if word.startswith("-out="))
        Path(path).write_bytes(plan_of(state))

    monkeypatch.setattr(stale, "answer", plan)


class Ended(NamedTuple):
    status: int
    runs: list[str]  # each command line that reached Terraform
    stderr: list[str]  # Terraform's errors that were shown, and the fix's notes
    stdout: str = ""  # only what the fix added
    changed: tuple[str, ...] = ()  # the files that the fix wrote or removed


class Case:
    """A stage acts only if the route has the fix, so each case also tests when it applies."""

    def __init__(self, fix_id, box, printed, line):
        self.box, self.printed, self.id = box, printed, fix_id
        self.route = route.find("terraform", split(line))
        assert "] skipped: " not in self.said, "a fix that breaks must not pass for an idle one"
        self.call, self.typed = self.route.call, self.route.call.typed
        self.reason = self._tidy(self.route.rewrites.get(fix_id))
        self.fixes = (*self.route.fixes, *self.route.explainers(failed=True))
        self.fix = next((fix for fix in self.fixes if fix.id == fix_id), None)

    @property
    def rewritten(self):
        return self.typed, self.reason

    @property
    def said(self):
        return self._text(notes.STDERR)

    def refusal(self):
        """The reason, without the lines on approval. Their code is then in `self.code`."""
        try:
            return self.fix and self.fix.refuse(self.call)
        except Refusal as refusal:
            assert refusal.fix_id == self.id
            reason, _, self.code = refusal.reason.partition("TFSHIM_APPROVE=")
            return self._tidy(reason.partition("\nNothing was changed.")[0])

    def explanation(self, ended):
        return self._tidy(self.fix and self.fix.explain(self.call, ended)) or None

    def wrapped(self, *replies):
        """Each run gets the next reply: a Result, or a Result and the files that the run writes."""
        return self._run(self.fix, replies)

    def unwrapped(self, *replies):
        """How it would end with no fix. This writes no files."""
        return self._run(None, [r if isinstance(r, result.Result) else r[0] for r in replies])

    def findings(self):
        """What `doctor` gets from the fix."""
        fix = catalogue.load(self.id)
        self.state = stores.source(self.call).read().state
        applies = fix.outlasts_its_releases or fix.covers(self.call.binary)
        found = fix.examine(self.call, self.state) if applies else []
        return [
            f._replace(problem=self._tidy(f.problem), advice=self._tidy(f.advice)) for f in found
        ]

    def repaired(self):
        """The one problem that is found, and the resources after its edit."""
        (finding,) = self.findings()
        return finding.problem, json.loads(document.encode(finding.edit(self.state)))["resources"]

    def _run(self, fix, replies):
        waiting, before, self.runs = list(replies), self._files(), []
        self.printed.clear()

        def run(call):
            self.runs.append(call)
            reply = waiting.pop(0)
            ended, files = (reply, {}) if isinstance(reply, result.Result) else reply
            self.box.write(files)
            before.update({name: self.box.read(name) for name in files})
            if call.show:
                self.printed.append((notes.STDOUT, call.show(ended.stdout) + call.show(b"")))
            if call.holds_errors:
                return ended
            self.printed += ended.pending
            return ended._replace(pending=())

        call = self.call._replace(holds_errors=bool(fix and fix.mends_errors))
        ended = fix.wrap(call, run) if fix else run(call)
        self.printed += ended.pending
        changed = sorted({name for name, _ in before.items() ^ self._files().items()})
        lines = [self._tidy(" ".join(call.typed)) for call in self.runs]
        stdout = self._text(notes.STDOUT)
        return Ended(ended.status, lines, self.said.splitlines(), stdout, tuple(changed))

    def _files(self):
        paths = filter(Path.is_file, self.box.dir.rglob("*"))
        return {path.relative_to(self.box.dir).as_posix(): path.read_bytes() for path in paths}

    def _text(self, descriptor):
        return self._tidy(b"".join(data for at, data in self.printed if at == descriptor).decode())

    def _tidy(self, text):
        """Without the project's directory, the id of a backup, and the start of the fix's notes."""
        text = text and text.replace(f"{self.box.dir}{os.sep}", "")
        return text and re.sub(
            rf"tfshim: \[{self.id}\] (?!skipped)|(?<=\(backup) \S+(?=\))", "", text
        )
