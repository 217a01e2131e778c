"""Which real binary to use, and how to get one."""
