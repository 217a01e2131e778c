"""Refusals: the verdict on a plan, the two-step apply, and approval codes."""
