"""Refusals: the verdict on a plan, the ways to reach it, and approval codes."""
