"""Morpion Solitaire: an unbounded plain `board` to play and verify, fast `rules` to search."""
