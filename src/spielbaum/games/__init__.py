"""The protocols that games follow, and a package for each built-in game."""
