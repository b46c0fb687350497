"""Tic-tac-toe within tic-tac-toe: 9, 81, 729 or more cells."""
