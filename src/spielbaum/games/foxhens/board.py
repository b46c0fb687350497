"""The board, a cross of 33 points. A set of points is a word with bit 8 * rank + file, from 0."""

from spielbaum.native import kernel

POINTS = {
    f"{'abcdefg'[file]}{rank + 1}": 8 * rank + file
    for rank in range(7)
    for file in range(7)
    if 2 <= file <= 4 or 2 <= rank <= 4
}
NAMES = {point: name for name, point in POINTS.items()}


def set_of(names: str) -> int:
    return sum(1 << POINTS[name] for name in names.split())


def members(points: int) -> list[int]:
    return [point for point in NAMES if int(points) >> point & 1]


BOARD = set_of(" ".join(POINTS))
STALL = set_of("c5 d5 e5 c6 d6 e6 c7 d7 e7")
WIDE_STALL = STALL | set_of("a5 b5 f5 g5")
_HUBS = set_of("d2 b4 d4 f4 d6")  # The diagonals radiate from these.

# Hens use the first three directions, or five with diagonals.
OFFSETS = 8, 1, -1, 7, 9, -8, -7, -9


def _linked(point: int, offset: int) -> bool:
    ends = (1 << point | 1 << point + offset) if point + offset in NAMES else 0
    return bool(ends if abs(offset) in (1, 8) else ends & _HUBS)


# For each direction, the points from which a line leads that way.
LINKED = tuple(sum(1 << point for point in NAMES if _linked(point, offset)) for offset in OFFSETS)


@kernel
def step(points: int, direction: int) -> int:
    """Return the points that the lines from these points lead to in one direction."""
    offset = OFFSETS[direction]
    leaving = points & LINKED[direction]
    return leaving << offset if offset > 0 else leaving >> -offset


@kernel
def neighbours(points: int, directions: int) -> int:
    reached = 0
    for direction in range(directions):
        reached |= step(points, direction)
    return reached


@kernel
def landings(foxes: int, hens: int, empty: int) -> int:
    """Return the points that these foxes can jump to."""
    reached = 0
    for direction in range(8):
        reached |= step(step(foxes, direction) & hens, direction)
    return reached & empty
