"""The real binary: run it, ask it, and read its plans, errors and configuration."""
