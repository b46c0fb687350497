"""The players that do not search, and the stores of those that learn."""
