"""Families of grids: games that cover nearly the same points, once one is turned and shifted."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from spielbaum.games.morpion.board import Line
from spielbaum.games.morpion.keys import transform
from spielbaum.games.morpion.tracks import HORIZONTAL, SIDE
from spielbaum.native import Array

_LEAST_OVERLAP = 0.95  # Two grids that overlap this much are of one family.
# A point's key is `_STRIDE * x + y`. A grid's hash has a bit for each key modulo `_HASH_BITS`.
_HASH_BITS = 1024
_STRIDE = 2**32 + 32
# Grids that share so much have their middles no further apart than two points.
_SHIFTS = [_STRIDE * x + y for x, y in itertools.product(range(-2, 3), repeat=2)]


class Grid:
    """The points that a game's lines cover."""

    def __init__(self, points: Array) -> None:
        points = points.astype(np.int64) if len(points) else np.zeros((1, 2), np.int64)
        self._points = points - np.median(points, axis=0).astype(np.int64)

    @classmethod
    def of_lines(cls, lines: Iterable[Line], length: int) -> Self:
        return cls(np.array([*{point for line in lines for point in line.points(length)}]))

    @classmethod
    def of_numbers(cls, lines: Sequence[int], length: int) -> Self:
        """Return the grid of lines that are numbered as in `tracks`."""
        points = np.unique(HORIZONTAL[np.add.outer(np.array(lines, int), np.arange(length))])
        return cls(np.column_stack([points % SIDE, points // SIDE]))

    def is_same_family(self, other: "Grid") -> bool:
        """Return whether some turn and shift match enough of the larger grid's points."""
        size = len(self._points)
        may_miss = size - _LEAST_OVERLAP * max(size, len(other._points))
        if may_miss < 0:
            return False
        # The hashes can only hide a miss, so they rule nearly all turns and shifts out quickly.
        return any(
            np.isin(keys + shift, other._images[0][0], invert=True).sum() <= may_miss
            for keys, hashed in self._images
            for shift, gaps in other._gaps
            if (hashed & gaps).bit_count() <= may_miss
        )

    @functools.cached_property
    def _images(self) -> list[tuple[Array, int]]:
        """The keys and the hash of the grid under each symmetry, of which the first is none."""
        images = []
        for symmetry in range(8):
            x, y = transform(*self._points.T, symmetry)  # type: ignore[call-arg]
            keys = np.asarray(_STRIDE * x + y)
            bits = np.zeros(_HASH_BITS, np.bool_)
            bits[keys % _HASH_BITS] = True
            images.append((keys, int.from_bytes(np.packbits(bits, bitorder="little"), "little")))
        return images

    @functools.cached_property
    def _gaps(self) -> list[tuple[int, int]]:
        """Each shift, with the bits of a hash that it would move off this grid's points."""
        gaps = self._images[0][1] ^ (1 << _HASH_BITS) - 1
        return [(shift, (gaps << _HASH_BITS | gaps) >> shift % _HASH_BITS) for shift in _SHIFTS]
