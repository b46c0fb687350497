"""Retiling changes a few of a game's dots, and joins all of them afresh.

A dot on the rim may be of use only if dozens of lines move at once, some from early in the game.
No walk finds such a change, but the solver in `tiling` does.
"""

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import HORIZONTAL, SIDE
from spielbaum.native import Array, Record, bind
from spielbaum.searches.morpion.lend.line_set import POINTS, points_on
from spielbaum.searches.morpion.lend.shapes import choose_shape, new_shape
from spielbaum.searches.morpion.lend.tiling import tile
from spielbaum.support.machine import IN_A_BROWSER


class Retiler:
    def __init__(self, game: Morpion, root: State, barred: Array) -> None:
        """`barred` has a word for each track, with the first points of the lines to avoid."""
        self._game = game
        self._given = _points_in(root.dots)
        self._is_allowed = ~_bits_of(barred)
        self._shape = new_shape(barred)
        self._choose_shape = bind(choose_shape, game)

    def attempt(self, moves: Array, rng: Record) -> Array | None:
        """Return a longer game on nearly the same dots, or None if this attempt finds none."""
        if IN_A_BROWSER:  # There is no clingo for Pyodide.
            return None
        dots = self._given | self._points_on(moves.tolist())
        given = dots - self._made_by(moves.tolist())
        near = self._lines_that_lack(1, dots) + self._lines_that_lack(2, dots)
        rim = self._points_on(near) - given
        points = np.array(sorted(dots), np.int64), np.array(sorted(rim), np.int64)
        if not rim or not self._choose_shape(self._shape, *points, len(moves), rng):
            return None
        shape = _points_in(self._shape.best)
        # A shape that is no larger than the game must make one more dot, which the solver chooses.
        further = self._lines_that_lack(1, shape) if len(shape) == len(dots) else []
        lines = self._lines_that_lack(0, shape) + further
        found = tile(self._game, lines, shape - given, self._points_on(further) - shape)
        return None if found is None else np.array(found)

    def _points_on(self, lines: list[int]) -> set[int]:
        return {point for line in lines for point in points_on(self._game, line)}

    def _made_by(self, moves: list[int]) -> set[int]:
        """Return the dots that these moves make. Any other new points on them are starting dots."""
        covered = set(self._given)
        made = set()
        for line in moves:
            new = {*points_on(self._game, line)} - covered
            made.add(max(new))
            covered |= new
        return made

    def _lines_that_lack(self, count: int, dots: set[int]) -> list[int]:
        """Return the allowed lines that have so many points without one of these dots."""
        is_hole = np.ones(POINTS, np.int8)
        is_hole[list(dots)] = 0
        on_tracks = is_hole[HORIZONTAL]
        holes = sum(np.roll(on_tracks, -place) for place in range(self._game.length))
        lines: list[int] = np.flatnonzero((holes == count) & self._is_allowed).tolist()
        return lines


def _bits_of(words: Array) -> Array:
    bits: Array = (words[:, np.newaxis] >> np.arange(SIDE) & 1).astype(bool).reshape(-1)
    return bits


def _points_in(words: Array) -> set[int]:
    return set(np.flatnonzero(_bits_of(words[:SIDE])).tolist())
