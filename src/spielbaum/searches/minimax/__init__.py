"""Depth-limited searches: minimax, alpha-beta and breadth-first. Begin at `stack` and `plain`."""
