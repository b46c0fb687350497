"""Generic methods, one a file. They know the protocols, and never a particular game."""
