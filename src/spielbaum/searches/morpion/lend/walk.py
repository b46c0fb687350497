"""Metropolis steps on a set of lines: drop one, or add one and drop those that it overlaps.

The energy of a set is the price of its starting dots, less its number of lines.
"""

import numpy as np

from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, LINES
from spielbaum.native import Record, blank, kernel, lowest_bit, popcount, random_bits, unsigned
from spielbaum.searches.morpion.lend.line_set import (
    POINTS,
    add,
    clear_rank,
    point_on,
    points_of,
    remove,
    set_rank,
)
from spielbaum.searches.morpion.lend.peeling import fit_in, peel

MOST_DOTS = 256
# Peeling costs as much as a hundred other steps. So a line that has needed it is skipped the next
# few times that it would need it, and once more for each time that peeling has failed.
_FEWEST_SKIPS, _MOST_SKIPS = 4, 40
_MINUS_LOG = -np.log((np.arange(4096, dtype=np.float32) + 0.5) / 4096)


def new_walk() -> Record:
    return blank(
        budget=np.float64,
        allowed=np.int64,  # With no more starting dots than these, the set has no debt.
        prices=(np.float32, MOST_DOTS + 8),  # By the number of starting dots.
        temperatures=(np.float32, POINTS),  # By a line's middle point.
        failures=(np.uint8, LINES),
        skips=(np.uint8, LINES),
        length=np.int64,  # The longest set without debt has so many lines.
        best=(np.int64, LONGEST_GAME),  # Each of them is here as rank * LINES + line.
    )


@kernel
def take_steps(game: Morpion, lines: Record, walk: Record, rng: Record, steps: int) -> None:
    for _ in range(steps):
        # 16 bits choose a line of the set, 12 the threshold, 3 the kind of step, 32 a new line.
        bits = random_bits(rng)
        near = int(lines.lines[unsigned((bits & 0xFFFF) * int(lines.count) >> 16)])
        temperature = walk.temperatures[point_on(near, game.length >> 1)]
        # The step is accepted if the new price, plus the lines that it loses, is at most this.
        threshold = temperature * _MINUS_LOG[bits >> 16 & 4095] + walk.prices[unsigned(lines.dots)]
        if bits >> 28 & 7:
            has_moved = _try_line(game, lines, walk, _line_across(game, near, bits), threshold)
        else:
            has_moved = _try_drop(game, lines, walk, near, threshold)
        if has_moved and lines.dots <= walk.allowed and lines.count > walk.length:
            remember(lines, walk)


@kernel
def remember(lines: Record, walk: Record) -> None:
    """Note the set as the best so far."""
    walk.length = lines.count
    for place in range(lines.count):
        line = lines.lines[place]
        walk.best[place] = lines.ranks[line] * LINES + line


@kernel
def _line_across(game: Morpion, near: int, bits: int) -> int:
    """Return a random line through a random point of this one."""
    crossing = int(CROSSINGS[unsigned(near + ((bits >> 32 & 0x7FFF) * game.length >> 15))])
    number = crossing >> (bits >> 58 & 48) & LINES - 1
    return number - ((bits >> 47 & 0x7FFF) * game.length >> 15)


@kernel
def _try_drop(game: Morpion, lines: Record, walk: Record, line: int, threshold: float) -> bool:
    lost = popcount(int(lines.lone[line >> 6 & 255]) & points_of(game, line))
    if 1 + walk.prices[unsigned(lines.dots + 1 - lost)] > threshold or lines.count == 1:
        return False
    clear_rank(game, lines, line)
    remove(game, lines, line)
    return True


@kernel
def _try_line(game: Morpion, lines: Record, walk: Record, line: int, threshold: float) -> bool:
    """Try to add a line in the place of those that it overlaps, and return whether that worked.

    All that the energy depends on lies on the line's own track, so this needs no loop.
    """
    track, first = line >> 6 & 255, line & 63
    points = points_of(game, line)
    starts = int(lines.starts[track])
    in_the_way = starts & ((2 << 2 * game.reach) - 1 << first >> game.reach)
    second = in_the_way & in_the_way - 1
    run = (1 << game.length) - 1
    uncovered = ((in_the_way ^ second) * run | second * run) & ~points
    gained = popcount(points & ~int(lines.covered[track]))
    fewer_lines = popcount(in_the_way) - 1
    dots = lines.dots + gained - popcount(uncovered & int(lines.lone[track])) + fewer_lines
    is_barred = (starts | int(lines.barred[track])) >> first & 1
    if (fewer_lines + walk.prices[unsigned(max(dots, 0))] > threshold) | is_barred:
        return False
    if gained > 2 and lines.dots + 3 > walk.budget:  # Such a stray line would only be in the way.
        return False
    one = line - first + lowest_bit(in_the_way) if in_the_way else 0
    other = line - first + lowest_bit(second) if second else 0
    return _replace(game, lines, walk, line, one, other)


@kernel
def _replace(game: Morpion, lines: Record, walk: Record, line: int, one: int, other: int) -> bool:
    """Put a line in the place of up to two others, if the set stays a game. 0 is no line."""
    olds = one, other
    ranks = (
        clear_rank(game, lines, one) if one else 0,
        clear_rank(game, lines, other) if other else 0,
    )
    is_game = fit_in(game, lines, line)
    at = unsigned(line)
    if not is_game and walk.skips[at]:
        walk.skips[at] -= 1
    else:
        for old in olds:
            if old:
                remove(game, lines, old)
        add(game, lines, line)
        if is_game or peel(game, lines, line):
            if not is_game:
                walk.failures[at] = walk.skips[at] = _FEWEST_SKIPS
            return True
        walk.skips[at] = walk.failures[at] = min(int(walk.failures[at]) + 1, _MOST_SKIPS)
        remove(game, lines, line)
        for old in olds:
            if old:
                add(game, lines, old)
    for index in range(2):
        if olds[index]:
            set_rank(game, lines, olds[index], int(lines.dot[unsigned(olds[index])]), ranks[index])
    return False
