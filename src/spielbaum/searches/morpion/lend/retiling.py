"""Changing a few of a game's dots, and joining all of them afresh.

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
    """`barred` has a word for each track, with the first points of the lines to avoid."""
    chance = random.Random(seed)
    given = set(np.flatnonzero(root.dots[:SIDE, None] >> np.arange(SIDE) & 1).tolist())
    lines = {line: points_on(game, line) for line in moves.tolist()}
    dot_of = _own_dots(lines, given)
    given |= {point for points in lines.values() for point in points} - set(dot_of.values())
    wanted = _take_back(lines, dot_of, chance.randint(0, _MOST_TAKEN_BACK), chance)
    for _ in range(chance.choice(_NEW_DOTS)):
        missing = _missing_dots(game, barred, given | wanted).values()
        holes = [dots[0] for dots in missing if len(dots) == 1 and dots[0] not in dot_of.values()]
        if not holes:
            return None
        wanted.add(chance.choice(holes))
    missing_from = _missing_dots(game, barred, given | wanted)
    found = tile(game, [line for line, dots in missing_from.items() if not dots], wanted)
    return None if found is None else np.array(found)


def _own_dots(lines: dict[int, list[int]], given: set[int]) -> dict[int, int]:
    """Where a line has several new points, all but one are starting dots."""
    covered, dot_of = set(given), {}
    for line, points in lines.items():
        dot_of[line] = max(set(points) - covered)
        covered.update(points)
    return dot_of


def _take_back(
    lines: dict[int, list[int]], dot_of: dict[int, int], count: int, chance: random.Random
) -> set[int]:
    """The dots that are left once this many moves, each of which could be the last, are gone."""
    left = dict(dot_of)
    cover = Counter(point for points in lines.values() for point in points)
    for _ in range(min(count, len(left))):
        line = chance.choice([line for line, dot in left.items() if cover[dot] == 1])
        cover.subtract(lines[line])
        del left[line]
    return set(left.values())


def _missing_dots(game: Morpion, barred: Array, dots: set[int]) -> dict[int, list[int]]:
    """For the lines that begin or end on these dots, which includes all that lack just one."""
    numbers = CROSSINGS[sorted(dots)].view(np.uint16).astype(int)
    lines = np.union1d(numbers, numbers - (game.length - 1))
    lines = lines[barred[lines // SIDE] >> lines % SIDE & 1 == 0]
    return {
        line: [point for point in points_on(game, line) if point not in dots]
        for line in lines.tolist()
    }
