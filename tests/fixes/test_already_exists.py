import json

import pytest

from tests.builders import state_of
from tests.fixes.helpers import NEW, STATE, ran

LOG = (
    't.a["x y"]: Creating...\nt.b: Creating...\nt.c: Creating...\nt.c: Creation complete after 1s\n'
)
PLACE = '\n\n  with t.a["x y"],\n  on main.tf line 1, in resource "t" "a":\n'
EXISTS = "creating role (secret): EntityAlreadyExists" + PLACE
OTHER = "quota exceeded\n\n  with t.b,\n  on main.tf line 2"
BLOCK = 'and apply again:\nimport {\n  to = t.a["x y"]\n  id = "ID"\n}'


def test_a_block_for_the_one_object(case):
    said = case(NEW, "apply").explanation(ran(1, EXISTS, OTHER, stdout=LOG))
    assert said.endswith(BLOCK) and "secret" not in said


def test_in_events(case):
    about = {"summary": "it already exists", "detail": "", "address": 't.a["x y"]'}
    events = [{"@level": "info", "@message": line} for line in LOG.splitlines()]
    events.append({"@level": "error", "diagnostic": about})
    stdout = "\n".join(json.dumps(event, separators=(",", ":")) for event in events)
    assert case(NEW, "apply").explanation(ran(1, stdout=stdout, events=True)).endswith(BLOCK)


def test_a_command_where_there_are_no_import_blocks(case):
    failed = ran(1, 'it already exists\n\n  on main.tf line 1, in resource "t" "a":', stdout=LOG)
    assert case("0.13.7", "apply").explanation(failed).endswith("""import 't.a["x y"]' ID""")


@pytest.mark.parametrize(
    ("error", "log", "files"),
    [
        (EXISTS, LOG, {STATE: state_of('t.a["x y"]', writer=NEW)}),
        (EXISTS, 't.a["x y"]: Modifying...\n', {}),
        (f"Error running command 'mkdir a': it already exists{PLACE}", LOG, {}),
        (OTHER, LOG, {}),
    ],
    ids=["a replacement", "an update", "a provisioner", "another error"],
)
def test_left_alone(case, error, log, files):
    assert case(NEW, "apply", files).explanation(ran(1, error, stdout=log)) is None
