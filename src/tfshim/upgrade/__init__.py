"""Carrying a state to a newer release, which is a write that cannot simply be repeated."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
