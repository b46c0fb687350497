"""The test of whether a set of lines is still a game once a new line has joined it.

It is one exactly when it can be peeled: some line has a point that no other covers, and the rest
can be peeled too. That costs a pass over most of the set. But most new lines fit into the order
that we have, which takes only a look at their own points.
"""

import numpy as np

from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, LINES, SIDE
from spielbaum.native import Record, kernel, lowest_bit, scratch, unsigned
from spielbaum.searches.morpion.lend.line_set import GAP, NEVER, ONCE, POINTS, point_on, set_rank


@kernel
def fit_in(game: Morpion, lines: Record, line: int) -> bool:
    """Try to rank a line within the order that we have, and return whether that worked.

    It must come after the lines that make its points, and before the first use of a point that no
    line makes, which becomes its dot.
    """
    after = unmade = 0
    for index in range(game.length):
        made = int(lines.made[point_on(line, index)])
        after = max(after, made)
        unmade |= int(made == 0) << index
    while unmade:
        dot = point_on(line, lowest_bit(unmade))
        room = _first_use(lines, dot) - after
        if room > 1:
            set_rank(game, lines, line, dot, after + min(room >> 1, GAP))
            return True
        unmade &= unmade - 1
    return False


@kernel
def _first_use(lines: Record, point: int) -> int:
    """Return the lowest rank of any line through a point."""
    first = NEVER
    crossing = int(CROSSINGS[point])
    for direction in range(4):
        number = crossing >> 16 * direction & LINES - 1
        first = min(first, int(lines.ranks[number]), int(lines.ranks[unsigned(number - 1)]))
    return first


@kernel
def peel(game: Morpion, lines: Record, newcomer: int) -> bool:
    """Return whether the set is a game, and if so rank the lines that were peeled off.

    Peeling stops once the newcomer comes off, since the rest was a game before.
    """
    waiting = scratch(POINTS, np.uint16)  # Points that only one line covers.
    peeled = scratch(LONGEST_GAME, np.uint16)
    dots = scratch(LONGEST_GAME, np.uint16)
    end = 0
    for row in range(SIDE):
        lone = int(lines.lone[row])
        while lone:
            waiting[unsigned(end)] = SIDE * row + lowest_bit(lone)
            end += 1
            lone &= lone - 1
    at = count = line = 0
    while at < end and line != newcomer:
        dot = waiting[unsigned(at)]
        at += 1
        if lines.cover[dot]:
            line = int(lines.cover[dot]) - ONCE
            peeled[unsigned(count)] = line
            dots[unsigned(count)] = dot
            count += 1
            for index in range(game.length):
                point = point_on(line, index)
                waiting[unsigned(end)] = point  # It stays only if one line is left on it.
                lines.cover[point] -= ONCE + line
                end += lines.cover[point] & -ONCE == ONCE
    is_game = line == newcomer
    for place in range(count - 1, -1, -1):
        line = int(peeled[unsigned(place)])
        for index in range(game.length):
            lines.cover[point_on(line, index)] += ONCE + line
        if is_game:
            if line != newcomer:
                _release_dot(lines, line)
            set_rank(game, lines, line, int(dots[unsigned(place)]), lines.top + GAP)
    return is_game


@kernel
def _release_dot(lines: Record, line: int) -> None:
    """Mark a line's dot as unmade, unless another line has taken it over already."""
    dot = lines.dot[unsigned(line)]
    lines.made[dot] *= lines.made[dot] != lines.ranks[unsigned(line)]
