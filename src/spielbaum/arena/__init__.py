"""Matches, ratings, and the protocols by which engines play each other."""
