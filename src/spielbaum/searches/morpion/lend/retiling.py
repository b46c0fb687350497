"""Retiling changes a few of a game's dots, and joins all of them afresh.

A dot on the rim may be of use only if dozens of lines move at once, some from early in the game.
No walk finds such a change, but the solver in `tiling` does.
"""

import random
from collections import Counter

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, SIDE
from spielbaum.native import Array
from spielbaum.searches.morpion.lend.line_set import points_on
from spielbaum.searches.morpion.lend.tiling import tile

_MOST_TAKEN_BACK = 8
_NEW_DOTS = 1, 1, 1, 2


def retile(game: Morpion, root: State, barred: Array, moves: Array, seed: int) -> Array | None:
    """Return a game on slightly different dots, or None if this attempt finds none.

    `barred` has a word for each track, with the first points of the lines to avoid.
    """
    rng = random.Random(seed)
    given = set(np.flatnonzero(root.dots[:SIDE, None] >> np.arange(SIDE) & 1).tolist())
    lines = {line: points_on(game, line) for line in moves.tolist()}
    dot_of = _own_dots(lines, given)
    given |= {point for points in lines.values() for point in points} - set(dot_of.values())
    wanted = _take_back(lines, dot_of, rng.randint(0, _MOST_TAKEN_BACK), rng)
    for _ in range(rng.choice(_NEW_DOTS)):
        missing = _missing_dots(game, barred, given | wanted).values()
        holes = [dots[0] for dots in missing if len(dots) == 1 and dots[0] not in dot_of.values()]
        if not holes:
            return None
        wanted.add(rng.choice(holes))
    missing_from = _missing_dots(game, barred, given | wanted)
    found = tile(game, [line for line, dots in missing_from.items() if not dots], wanted)
    return None if found is None else np.array(found)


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


def _missing_dots(game: Morpion, barred: Array, dots: set[int]) -> dict[int, list[int]]:
    """Return the missing points of each line that begins or ends on one of these dots.

    All lines that lack just one dot are among them.
    """
    numbers = CROSSINGS[sorted(dots)].view(np.uint16).astype(int)
    lines = np.union1d(numbers, numbers - (game.length - 1))
    lines = lines[barred[lines // SIDE] >> lines % SIDE & 1 == 0]
    return {
        line: [point for point in points_on(game, line) if point not in dots]
        for line in lines.tolist()
    }
