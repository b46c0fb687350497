"""How the compiled board numbers its points and lines.

The board is 64 points square. Each direction has 64 tracks, and each track is one word with a bit
for each of its points:

    direction    track               bit
    horizontal     0 + y             x
    vertical      64 + x             y
    falling      128 + (x - y) % 64  x
    rising       192 + (x + y) % 64  x

So a point has four numbers, `64 * track + bit` in each direction. A line, and the move that draws
it, has the number of its first point. Two diagonals share each word, but the empty margin round
the board keeps them apart.
"""

from typing import TypeVar

import numpy as np

from spielbaum.native import Array, kernel

SIDE = 64
TRACKS = 4 * SIDE
LINES = TRACKS * SIDE
MARGIN = 6
USABLE = SIDE - 2 * MARGIN
OUTSIDE = 0
_Whole = TypeVar("_Whole", int, Array)


def numbers_of(x: _Whole, y: _Whole) -> list[_Whole]:
    """Return a point's number in each direction."""
    tracks = y, SIDE + x, 2 * SIDE + (x - y) % SIDE, 3 * SIDE + (x + y) % SIDE
    return [track * SIDE + bit for track, bit in zip(tracks, (x, y, x, x), strict=True)]


def locate(number: int) -> tuple[int, int, int]:
    """Return the direction, x and y that a number stands for."""
    track, bit = divmod(number, SIDE)
    direction, track = divmod(track, SIDE)
    points = (bit, track), (track, bit), (bit, (bit - track) % SIDE), (bit, (track - bit) % SIDE)
    return direction, *points[direction]


def _crossings() -> Array:
    x, y = np.mgrid[MARGIN : SIDE - MARGIN, MARGIN : SIDE - MARGIN].astype(np.int64)
    numbers = numbers_of(x, y)
    table = np.full(LINES, OUTSIDE, np.int64)
    for number in numbers:
        table[number] = sum(each << 16 * direction for direction, each in enumerate(numbers))
    return table


# A point's crossing holds all four of its numbers, in 16 bits each. This table gives the crossing
# for any one of them, or OUTSIDE in the margin.
CROSSINGS = _crossings()
HORIZONTAL = (CROSSINGS & 0xFFFF).astype(np.uint16)  # This gives only the horizontal number.


@kernel
def track_and_bit(crossing: int, direction: int) -> tuple[int, int]:
    return crossing >> 16 * direction + 6 & 255, crossing >> 16 * direction & 63


@kernel
def point_of(number: int) -> tuple[int, int]:
    """Return the x and y of a point inside the margin."""
    y, x = track_and_bit(int(CROSSINGS[number]), 0)
    return x, y
