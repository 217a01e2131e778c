"""Builds the self-contained archives: `make dist`."""
