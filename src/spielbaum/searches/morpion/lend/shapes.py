"""The choice of a shape, which is a set of dots, for the solver to fill with lines.

A shape's slack is the number of lines that it has room for, less the dots that they must make.
Long games have next to none, and a change of the rim nearly always costs some. The rare shapes
that lose none are the likeliest to be games too. A Metropolis walk over the rim finds them.
"""

import math

import numpy as np

from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, TRACKS, track_and_bit
from spielbaum.native import (
    Array,
    Record,
    blank,
    copy_items,
    kernel,
    lowest_bit,
    mix,
    random_below,
    random_fraction,
)

_STEPS = 100_000
_TEMPERATURE = 0.25
# A shape's promise is its slack, and these two are measured in that too.
_FOR_A_DOT = 0.5  # Each dot earns this, up to one more than the game has.
_FOR_A_CHANGE = 0.4  # Each point in which the shape differs from the game's costs this.
_REMEMBERED = 2**14


def new_shape(barred: Array) -> Record:
    """`barred` has a word for each track, with the first points of the lines to avoid."""
    shape = blank(
        barred=(np.int64, TRACKS),
        own=(np.int64, TRACKS),  # The game's dots,
        dots=(np.int64, TRACKS),  # those of the walk,
        best=(np.int64, TRACKS),  # and those that it has chosen.
        room=np.int64,  # The walk's dots have room for so many lines.
        key=np.int64,
        chosen=(np.int64, _REMEMBERED),  # The keys of earlier choices.
    )
    shape.barred = barred
    return shape


@kernel
def choose_shape(
    game: Morpion, shape: Record, dots: Array, rim: Array, moves: int, rng: Record
) -> bool:
    """Put the most promising new shape near a game's into `best`, and tell whether there is one.

    The game has so many `moves` on these `dots`. Only the points of `rim` may change.
    """
    shape.dots[:] = shape.room = 0
    shape.key = moves  # For a game of another length, the same shape is another question.
    for index in range(len(dots)):
        _toggle(game, shape, int(dots[index]))
    copy_items(shape.own, shape.dots, TRACKS)
    least_slack = min(max(shape.room - moves, 1), 2)  # With none, the walk of `lend` does better.
    best_key = 0
    promise = float(shape.room - moves)
    highest = -math.inf
    more = changes = 0
    for _ in range(_STEPS):
        point = int(rim[random_below(rng, len(rim))])
        _toggle(game, shape, point)
        is_dot = _has(shape.dots, point)
        new_more = more + (1 if is_dot else -1)
        new_changes = changes + (-1 if is_dot == _has(shape.own, point) else 1)
        slack = shape.room - moves - new_more
        new_promise = slack + _FOR_A_DOT * min(new_more, 1) - _FOR_A_CHANGE * new_changes
        is_accepted = new_promise - promise >= _TEMPERATURE * math.log(1 - random_fraction(rng))
        if not is_accepted or (is_dot and not _is_on_a_line(game, shape, point)):
            _toggle(game, shape, point)
            continue
        more = new_more
        changes = new_changes
        promise = new_promise
        is_new = shape.chosen[shape.key & _REMEMBERED - 1] != shape.key
        if is_new and more >= 0 and slack >= least_slack and promise > highest:
            highest = promise
            best_key = shape.key
            copy_items(shape.best, shape.dots, TRACKS)
    shape.chosen[best_key & _REMEMBERED - 1] = best_key
    return bool(best_key)


@kernel
def _has(dots: Array, point: int) -> bool:
    return bool(dots[point >> 6] >> (point & 63) & 1)


@kernel
def _toggle(game: Morpion, shape: Record, point: int) -> None:
    """Add a dot to the shape, or take it away."""
    shape.key ^= mix(point)
    for direction in range(4):
        track, bit = track_and_bit(int(CROSSINGS[point]), direction)
        shape.room -= _room_on(game, shape, track)
        shape.dots[track] ^= 1 << bit
        shape.room += _room_on(game, shape, track)


@kernel
def _lines_on(game: Morpion, shape: Record, track: int) -> int:
    """Return the first points of the lines that lie within the shape."""
    firsts = ~int(shape.barred[track])
    for place in range(game.length):
        firsts &= int(shape.dots[track]) >> place
    return firsts


@kernel
def _room_on(game: Morpion, shape: Record, track: int) -> int:
    firsts = _lines_on(game, shape, track)
    count = 0
    while firsts:
        count += 1
        firsts &= -2 << lowest_bit(firsts) + game.reach
    return count


@kernel
def _is_on_a_line(game: Morpion, shape: Record, point: int) -> bool:
    through = 0
    for direction in range(4):
        track, bit = track_and_bit(int(CROSSINGS[point]), direction)
        through |= _lines_on(game, shape, track) >> bit - (game.length - 1)
    return through & (1 << game.length) - 1 != 0
