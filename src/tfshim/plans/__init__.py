"""Saved plans: the file itself, and what `show -json` makes of it."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
