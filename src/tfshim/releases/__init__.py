"""Which real binary to use, and how to get one."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
