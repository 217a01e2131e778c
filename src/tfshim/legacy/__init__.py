"""What old releases did and printed, for the fixes that keep old scripts working."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
