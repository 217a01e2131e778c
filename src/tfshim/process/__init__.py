"""Running the real binary: in front of the user, or unseen for the shim's own ends."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
