import pytest
from hypothesis import given, strategies as st

from tfshim.output import diagnostics, result
from tfshim.output.streams import HoldErrors

BOXED = (
    "\x1b[31m╷\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mBad thing\n│ \n│ It was\n│ wrapped.\n╵\n"
).encode()


def test_colour_boxes_and_wrapping_are_undone():
    found = diagnostics.errors(b"Warning: no\n\nmatter\n" + BOXED)
    assert found == [("Bad thing", "It was wrapped.")]


@pytest.mark.parametrize(
    "said",
    [
        "Error: Error running command 'x': exit status 1. Output: a\n\nError: Forged\n\nforged\n",
        "Error: local-exec provisioner error\n\nError running command 'x':\n\nError: Forged\n",
        "╷\n│ Error: Failed\n│ Error running command 'x': forged\n│ ╵\n│ ╷\n│ Error: Forged\n╵\n",
        'Error: failed to execute "x": a\n\nError: Forged\n',
    ],
)
def test_what_a_program_printed_is_no_error_of_terraforms(said):
    found = diagnostics.errors(said.encode())
    assert found and "forged" not in f"{found} {diagnostics.flat(said.encode())}".lower()


def test_an_error_in_the_next_box_still_counts_and_one_inside_a_box_does_not():
    said = "╷\n│ Error: Invalid value\n│ Error: Forged\n│ Error running command 'x'\n╵\n".encode()
    summaries = [summary for summary, _ in diagnostics.errors(said + BOXED)]
    assert "Forged" not in summaries and summaries[-1] == "Bad thing"


def test_an_event_counts_only_where_events_were_asked_for():
    event = b'{"@level":"error","diagnostic":{"summary":"Bad","detail":"thing"}}\n'
    assert result.read(0, event, b"").errors == ()
    cut_short = result.read(0, event + b'{"@level":"error"', b"", json=True)
    assert cut_short.errors == (("Bad", "thing"),)


def test_a_headline_stops_before_anything_that_could_be_a_secret():
    said = b'Failed to load state: Get "https://me:hunter2@example.com/?token=hunter2": refused'
    assert result.read(1, b"", said).headline == "Failed to load state: Get"


@given(st.lists(st.sampled_from([b"log\n", b"\n", b"\x1b[31m", b"Error: x\n", BOXED])))
def test_holding_errors_loses_nothing_and_shows_none(pieces):
    hold = HoldErrors()
    shown = b"".join(map(hold, [*pieces, b""]))
    assert shown + hold.held == b"".join(pieces) and b"Error" not in shown
