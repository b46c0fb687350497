"""Morpion Solitaire, with a plain `board` to play and verify on, and fast `rules` to search."""
