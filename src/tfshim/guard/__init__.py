"""Refusals: the verdict on a plan, the ways to reach it, and approval codes."""

from tfshim import load_on_first_use

load_on_first_use(__name__)

ID = "destroy-guard"
