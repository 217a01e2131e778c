"""Carrying a state to a newer release, which is a write that cannot simply be repeated."""
