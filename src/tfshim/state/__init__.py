"""The state document, where it is stored, and the one way to change it."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
