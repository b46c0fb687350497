"""A set of lines that is a game from enough starting dots, and an order that proves it.

Each line has a rank and a point of its own, its dot. Every other line through that dot has a
higher rank, so the lines can be played by rank. The covered points that are no line's dot are the
starting dots. Lines and tracks are numbered as in `morpion.tracks`, and a point has its
horizontal number.
"""

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import (
    CROSSINGS,
    HORIZONTAL,
    LINES,
    MARGIN,
    SIDE,
    TRACKS,
    track_and_bit,
)
from spielbaum.native import Array, Record, blank, kernel, lowest_bit, unsigned

POINTS = SIDE * SIDE
# A point's `cover` is ONCE for each line through it, plus the sum of those lines' numbers. So where
# there is only one, the low bits name it.
ONCE = 1 << 20
GAP = 1 << 12  # New ranks lie this far apart, so that other lines fit in later.
NEVER = 1 << 60  # The rank where there is no line.
# A dot of the root counts as covered twice, so that it can never be a line's own.
_GIVEN_COVER = 2 * ONCE
_GIVEN_RANK = 1


def new_line_set(root: State, length: int, margin: int) -> Record:
    """Return a set whose lines must stay `margin` points from the edge of the search's board."""
    lines = blank(
        count=np.int64,
        dots=np.int64,  # How many starting dots it needs, beside those of the root.
        top=np.int64,  # No rank is higher.
        # A word for each track: the points that are covered, and those covered just once,
        covered=(np.int64, TRACKS),
        lone=(np.int64, TRACKS),
        # and the first points of its lines, and of those that the root or the edge rules out.
        starts=(np.int64, TRACKS),
        barred=(np.int64, TRACKS),
        lines=(np.uint16, LONGEST_GAME),  # In no order.
        place=(np.uint16, LINES),  # Where each line stands in `lines`.
        dot=(np.uint16, LINES),
        cover=(np.int32, POINTS),
        made=(np.int64, POINTS),  # The rank of the line whose dot a point is, or 0.
        ranks=(np.int64, LINES),  # The rank of the line from a point to the next on its track.
    )
    y, x = np.divmod(HORIZONTAL.reshape(TRACKS, SIDE), SIDE)
    is_outside = np.minimum.reduce([x, y, SIDE - 1 - x, SIDE - 1 - y]) < MARGIN + margin
    outside = (is_outside << np.arange(SIDE, dtype=np.int64)).sum(axis=1)
    lines.barred = root.blocked | np.bitwise_or.reduce([outside >> at for at in range(length)])
    return lines


@kernel
def point_on(line: int, index: int) -> int:
    return unsigned(HORIZONTAL[unsigned(line + index)])


def points_on(game: Morpion, line: int) -> list[int]:
    return list(HORIZONTAL[line : line + game.length].tolist())


@kernel
def points_of(game: Morpion, line: int) -> int:
    """Return a line's points, as bits of its track's word."""
    return (1 << game.length) - 1 << (line & 63)


@kernel
def add(game: Morpion, lines: Record, line: int) -> None:
    """Add a line to the set, without giving it a rank."""
    lines.lines[unsigned(lines.count)] = line
    lines.place[unsigned(line)] = lines.count
    _toggle(game, lines, line, 1)


@kernel
def remove(game: Morpion, lines: Record, line: int) -> None:
    place = lines.place[unsigned(line)]
    last = lines.lines[unsigned(lines.count - 1)]
    lines.lines[place] = last
    lines.place[last] = place
    _toggle(game, lines, line, -1)


@kernel
def _toggle(game: Morpion, lines: Record, line: int, sign: int) -> None:
    """Update the covers and counts for a line that is added (`sign` 1) or removed (-1)."""
    lines.starts[line >> 6 & 255] ^= 1 << (line & 63)
    changed = -1
    for index in range(game.length):
        crossing = int(CROSSINGS[unsigned(line + index)])
        before = int(lines.cover[crossing & POINTS - 1])
        after = lines.cover[crossing & POINTS - 1] = before + sign * (ONCE + line)
        others = min(before, after)
        if others < 2 * ONCE:
            is_alone = int(others == 0)
            changed += is_alone
            for direction in range(4):
                track, bit = track_and_bit(crossing, direction)
                lines.covered[track] ^= is_alone << bit
                lines.lone[track] ^= 1 << bit
    lines.count += sign
    lines.dots += sign * changed


@kernel
def set_rank(game: Morpion, lines: Record, line: int, dot: int, rank: int) -> None:
    lines.dot[unsigned(line)] = dot
    lines.made[unsigned(dot)] = rank
    lines.top = max(lines.top, rank)
    for index in range(game.length - 1):
        lines.ranks[unsigned(line + index)] = rank


@kernel
def clear_rank(game: Morpion, lines: Record, line: int) -> int:
    """Take a line's rank away, and return it."""
    rank = int(lines.ranks[unsigned(line)])
    lines.made[lines.dot[unsigned(line)]] = 0
    for index in range(game.length - 1):
        lines.ranks[unsigned(line + index)] = NEVER
    return rank


@kernel
def load(game: Morpion, lines: Record, root: State, moves: Array, count: int) -> None:
    """Fill the set with these moves, which are in a playable order."""
    lines.count = lines.dots = 0
    lines.top = _GIVEN_RANK
    for track in range(TRACKS):
        lines.covered[track] = root.dots[track]
        lines.lone[track] = lines.starts[track] = 0
    for point in range(POINTS):
        is_given = int(root.dots[point >> 6]) >> (point & 63) & 1
        lines.cover[point] = is_given * _GIVEN_COVER
        lines.made[point] = is_given * _GIVEN_RANK
    for number in range(LINES):
        lines.ranks[number] = NEVER
    for index in range(count):
        line = int(moves[index])
        hole = lowest_bit(~int(lines.covered[line >> 6]) >> (line & 63))
        add(game, lines, line)
        set_rank(game, lines, line, point_on(line, hole), lines.top + GAP)
