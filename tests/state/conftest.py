import json

import pytest

from tests.builders import call_of, state_of
from tfshim.output import result
from tfshim.state import stores


@pytest.fixture
def call(here):
    return call_of("1.15.5", "plan", home=here.env["TFSHIM_HOME"])


class Remote:
    """Answers `state pull` and `state push`, and checks nothing, like a backend with no locks."""

    def __init__(self, state):
        self.state = state
        self.pushes = []  # the words and the document of each
        self.faults = {"pull": [], "push": []}  # each takes the place of one answer, in turn

    def ask(self, call, *words, stdin=b""):
        verb = words[1]
        if verb == "push":
            self.pushes.append((words, json.loads(stdin)))
        fault = self.faults[verb].pop(0) if self.faults[verb] else None
        if fault:
            return fault()
        if verb == "push":
            return self.store()
        return result.read(0, json.dumps(self.state).encode(), b"")

    def store(self):
        self.state = self.pushes[-1][1]
        return self.succeed()

    def succeed(self, printed=b""):
        return result.read(0, printed, b"")

    def fail(self, error="connection reset"):
        return result.read(1, b"", f"Error: {error}\n".encode())


@pytest.fixture
def remote(here, monkeypatch):
    """The directory's backend, for faults at an exact call."""
    here.write({".terraform/terraform.tfstate": {"backend": {"type": "http"}}})
    monkeypatch.setattr(stores, "ask", (found := Remote(state_of("t.a", "t.b"))).ask)
    return found
