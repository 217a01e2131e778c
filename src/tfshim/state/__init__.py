"""The state document, where it is stored, and the one way to change it."""
