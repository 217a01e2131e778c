"""Running the real binary in front of the user: its streams, its prompts and its signals."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
