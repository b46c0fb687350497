"""Metropolis steps on a set of lines: drop one, or add one and drop those that it overlaps.

The energy of a set is the price of its starting dots, less its number of lines. Nearly all steps
would raise it too far. But all that a step's energy depends on lies on its line's own track, so
the walk sweeps over the tracks, and rules most steps of each out with a few operations on words.
"""

import numpy as np

from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import LINES, TRACKS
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
_STEPS_FOR_A_TRACK = 3  # A sweep then counts about as many steps as it considers.
_MOST_NEW_POINTS = 2  # A line with more would only be in the way, unless dots are to spare.
# Peeling costs as much as a hundred steps. So a line that has needed it is skipped the next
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
def take_steps(
    game: Morpion, lines: Record, walk: Record, rng: Record, clock: int, steps: int, hottest: float
) -> None:
    """Carry the sweep on for so many steps. `clock` counts them down, and tells the next track."""
    for visit in range(clock // _STEPS_FOR_A_TRACK, (clock - steps) // _STEPS_FOR_A_TRACK, -1):
        track = -visit & TRACKS - 1
        if not lines.covered[track]:
            continue
        # 12 bits choose the allowance. The others leave out half of the lines, so that a line
        # with two places does not just swing between them.
        bits = random_bits(rng)
        allowance = _MINUS_LOG[bits & 4095]
        firsts = candidates(game, lines, walk, track, hottest * allowance) & bits >> 6
        while firsts:
            line = 64 * track + lowest_bit(firsts)
            firsts &= firsts - 1
            temperature = walk.temperatures[point_on(line, game.length >> 1)]
            # The step is accepted if the new price, plus the lines that it loses, is at most this.
            threshold = temperature * allowance + walk.prices[unsigned(lines.dots)]
            if lines.starts[track] >> (line & 63) & 1:
                has_moved = _try_drop(game, lines, walk, line, threshold)
            else:
                has_moved = _try_line(game, lines, walk, line, threshold)
            if has_moved and lines.dots <= walk.allowed and lines.count > walk.length:
                remember(lines, walk)


@kernel
def candidates(game: Morpion, lines: Record, walk: Record, track: int, rise: float) -> int:
    """Return a bit for each line of a track whose step may raise the energy by at most `rise`."""
    covered = int(lines.covered[track])
    allowed = ~int(lines.barred[track])
    if lines.dots + _MOST_NEW_POINTS + 1 <= walk.budget:
        return _any_within(covered, game.length) & allowed
    # These are the lines that would cover no new point, at most one, and at most two.
    no_new = covered
    one_new = two_new = -1
    for place in range(1, game.length):
        two_new = two_new & covered >> place | one_new
        one_new = one_new & covered >> place | no_new
        no_new &= covered >> place
    if rise + walk.prices[unsigned(lines.dots)] >= walk.prices[unsigned(lines.dots + 1)]:
        return two_new & allowed
    # No further dot can be paid for. So a line must have room, or slide over covered points, or
    # uncover a point that only one line covers.
    starts = int(lines.starts[track])
    lone = int(lines.lone[track])
    blocked_from_before = starts * ((2 << game.reach) - 1)
    blocked_from_after = blocked_from_before >> game.reach
    has_room = ~(blocked_from_before | blocked_from_after)
    slides = no_new & (blocked_from_before ^ blocked_from_after)
    lone_ahead = _any_within(lone, game.reach)
    uncovers = (lone_ahead << game.reach | lone_ahead >> game.length) & ~starts
    drops = starts & _any_within(lone, game.length)
    return (two_new & (has_room | uncovers) | slides | drops) & allowed


@kernel
def _any_within(word: int, count: int) -> int:
    """Return the places from which the word has a bit within `count` places."""
    places = word
    for place in range(1, count):
        places |= word >> place
    return places


@kernel
def remember(lines: Record, walk: Record) -> None:
    """Note the set as the best so far."""
    walk.length = lines.count
    for place in range(lines.count):
        line = lines.lines[place]
        walk.best[place] = lines.ranks[line] * LINES + line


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
    """Try to add a line in the place of those that it overlaps, and return whether that worked."""
    track, first = line >> 6 & 255, line & 63
    points = points_of(game, line)
    in_the_way = int(lines.starts[track]) & ((2 << 2 * game.reach) - 1 << first >> game.reach)
    second = in_the_way & in_the_way - 1
    run = (1 << game.length) - 1
    uncovered = ((in_the_way ^ second) * run | second * run) & ~points
    gained = popcount(points & ~int(lines.covered[track]))
    fewer_lines = popcount(in_the_way) - 1
    dots = lines.dots + gained - popcount(uncovered & int(lines.lone[track])) + fewer_lines
    if fewer_lines + walk.prices[unsigned(max(dots, 0))] > threshold:
        return False
    if gained > _MOST_NEW_POINTS and lines.dots + _MOST_NEW_POINTS + 1 > walk.budget:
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
