"""Retiling changes a few of a game's dots, and joins all of them afresh.

A dot on the rim may be of use only if dozens of lines move at once, some from early in the game.
No walk finds such a change, but the solver in `tiling` does.
"""

import random
from collections import Counter

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import HORIZONTAL, SIDE
from spielbaum.native import Array
from spielbaum.searches.morpion.lend.line_set import POINTS, points_on
from spielbaum.searches.morpion.lend.tiling import tile

# Half of the attempts take nothing back. They have the least slack, and each success is a gain.
_TAKEN_BACK = 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 5, 8
_NEW_DOTS = 1, 1, 1, 1, 1, 2
_MOST_REMEMBERED = 10_000


class Retiler:
    def __init__(self, game: Morpion, root: State, barred: Array) -> None:
        """`barred` has a word for each track, with the first points of the lines to avoid."""
        self._game = game
        self._given = set(np.flatnonzero(_bits_of(root.dots[:SIDE])).tolist())
        self._is_allowed = ~_bits_of(barred)
        self._failed: set[int] = set()  # The hashes of questions that need not be asked again.

    def attempt(self, moves: Array, seed: int) -> Array | None:
        """Return a game on slightly different dots, or None if this attempt finds none."""
        rng = random.Random(seed)
        lines = {line: points_on(self._game, line) for line in moves.tolist()}
        dot_of = _own_dots(lines, self._given)
        made = set(dot_of.values())
        given = self._given.union(*lines.values()) - made
        wanted = _take_back(lines, dot_of, rng.choice(_TAKEN_BACK), rng)
        for _ in range(rng.choice(_NEW_DOTS)):
            near = self._lines_that_lack(1, given | wanted)
            holes = {point for line in near for point in points_on(self._game, line)}
            holes -= given | made | wanted
            if not holes:
                return None
            wanted.add(rng.choice(sorted(holes)))
        question = hash((frozenset(given), frozenset(wanted)))
        if question in self._failed:
            return None
        found = tile(self._game, self._lines_that_lack(0, given | wanted), wanted)
        if found is not None:
            return np.array(found)
        if len(self._failed) == _MOST_REMEMBERED:
            self._failed.clear()
        self._failed.add(question)
        return None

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


def _own_dots(lines: dict[int, list[int]], given: set[int]) -> dict[int, int]:
    """Return the dot that each line makes. Any other new points on it are starting dots."""
    covered = set(given)
    dot_of = {}
    for line, points in lines.items():
        dot_of[line] = max(set(points) - covered)
        covered.update(points)
    return dot_of


def _take_back(
    lines: dict[int, list[int]], dot_of: dict[int, int], count: int, rng: random.Random
) -> set[int]:
    """Take back this many moves, each of which could be the last, and return the dots left."""
    left = dict(dot_of)
    cover = Counter(point for points in lines.values() for point in points)
    for _ in range(min(count, len(left))):
        line = rng.choice([line for line, dot in left.items() if cover[dot] == 1])
        cover.subtract(lines[line])
        del left[line]
    return set(left.values())
