"""A game from a Python file that its user has written."""
