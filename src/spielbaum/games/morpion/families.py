"""Families of grids: games that cover nearly the same points, once one is turned and shifted."""

from collections.abc import Iterable

import numpy as np

from spielbaum.games.morpion.board import Line
from spielbaum.games.morpion.keys import transform

_LEAST_OVERLAP = 0.95  # Two grids that overlap this much are of one family.
_SHIFTS = np.arange(-2, 3)  # Grids that share so much have their middles no further apart.


class Grid:
    """The points that a game's lines cover."""

    def __init__(self, lines: Iterable[Line], length: int) -> None:
        points = np.array([*{at for line in lines for at in line.points(length)}] or [(0, 0)])
        self._points = points - np.median(points, axis=0).astype(int)

    def overlap(self, other: "Grid") -> float:
        """Return the share of the larger grid's points that the best turn and shift match."""
        ours, theirs = self._points, other._points
        width = 2 * (max(abs(ours).max(), abs(theirs).max()) + len(_SHIFTS))
        shifts = np.add.outer(width * _SHIFTS, _SHIFTS).reshape(-1, 1)
        shared = 0
        for symmetry in range(8):
            x, y = transform(*ours.T, symmetry)  # type: ignore[call-arg]
            is_shared = np.isin(width * x + y + shifts, theirs @ (width, 1))
            shared = max(shared, int(is_shared.sum(axis=1).max()))
        return shared / max(len(ours), len(theirs))

    def is_same_family(self, other: "Grid") -> bool:
        return self.overlap(other) >= _LEAST_OVERLAP
