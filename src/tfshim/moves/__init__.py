"""Finding what a refactoring moved, and proving it on a copy of the state."""
