"""Finding what a refactoring moved, and proving it on a copy of the state."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
