from hypothesis import given
from hypothesis import strategies as st

from tfshim.terraform import diagnostics
from tfshim.terraform.streams import HoldErrors

BOXED = (
    "\x1b[31m╷\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mBad thing\n│ \n│ It was\n│ wrapped.\n╵\n"
).encode()


def test_colour_boxes_and_wrapping_are_undone():
    found = diagnostics.errors(b"Warning: no\n\nmatter\n" + BOXED)
    assert found == [("Bad thing", "It was wrapped.")]


def test_a_headline_stops_before_anything_that_could_be_a_secret():
    said = b'Failed to load state: Get "https://me:hunter2@example.com/?token=hunter2": refused'
    assert diagnostics.headline(said) == "Failed to load state: Get"


@given(st.lists(st.sampled_from([b"log\n", b"\n", b"\x1b[31m", b"Error: x\n", BOXED])))
def test_holding_errors_loses_nothing_and_shows_none(pieces):
    hold = HoldErrors()
    shown = b"".join(map(hold, [*pieces, b""]))
    assert shown + hold.held == b"".join(pieces) and b"Error" not in shown
