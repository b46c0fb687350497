"""The work behind `solve`, `check`, `perft` and `bench`."""
