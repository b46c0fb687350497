"""Solving a two-player game on the graph of its positions, and the tables that result."""
