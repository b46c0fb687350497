"""Facts about one board. Its parts are numbered row by row from the top left, layer after layer."""

import functools
import itertools

import numpy as np

from spielbaum.native import Array


@functools.cache
def rows_of_three(dims: int) -> Array:
    """Return the three parts of each row. There are 8 rows in two dimensions, and 49 in three."""
    courses = (0, 0, 0), (1, 1, 1), (2, 2, 2), (0, 1, 2), (2, 1, 0)
    rows = {
        tuple(sorted(np.ravel_multi_index(course, (3,) * dims).tolist()))
        for course in itertools.product(courses, repeat=dims)
    }
    return np.array(sorted(row for row in rows if row[0] != row[1]))


@functools.cache
def symmetries(dims: int) -> Array:
    """Return, for each rotation and mirror image, where it takes each part."""
    board = np.arange(3**dims).reshape((3,) * dims)
    return np.array(
        [
            np.flip(board.transpose(order), flipped).ravel()
            for order in itertools.permutations(range(dims))
            for count in range(dims + 1)
            for flipped in itertools.combinations(range(dims), count)
        ]
    )


# The rest is for flat boards, and is indexed by a set of cells.
FLAT_ROWS = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)
_SETS = np.arange(512)
MEMBERS = _SETS[:, None] >> np.arange(9) & 1
HAS_ROW: Array = MEMBERS[:, rows_of_three(2)].sum(axis=2).max(axis=1) == 3
COMPLETING = (HAS_ROW[_SETS[:, None] | 1 << np.arange(9)] @ (1 << np.arange(9))).astype(np.int16)
NTH_CELL = np.argsort(1 - MEMBERS, kind="stable").astype(np.uint8).ravel()  # At 9 * set + n.
TERNARY = (MEMBERS @ 3 ** np.arange(9)).astype(np.int16)


def every_board() -> tuple[Array, Array, Array]:
    """Return each board's free, own and enemy cells, at TERNARY[own] + 2 * TERNARY[foe]."""
    cells = np.arange(3**9)[:, None] // 3 ** np.arange(9) % 3
    bits = 1 << np.arange(9, dtype=np.int64)
    free, own, foe = ((cells == holder) @ bits for holder in range(3))
    return free, own, foe


@functools.cache
def winning_chances() -> Array:
    """Return the chance to win each board of `every_board` if its cells fall at random."""
    boards = np.arange(3**9)
    powers = 3 ** np.arange(9)
    free, own, foe = every_board()
    won, lost = HAS_ROW[own], HAS_ROW[foe]
    chances = won.astype(float)
    empty = MEMBERS[free]
    for count in range(1, 10):
        now = (empty.sum(axis=1) == count) & ~won & ~lost
        before = boards[now, None]
        steps = empty[now] * powers
        after = (chances[before + steps] + chances[before + 2 * steps]) * empty[now]
        chances[now] = after.sum(axis=1) / (2 * count)
    return np.asarray(chances, np.float32)


@functools.cache
def board_kinds() -> Array:
    """Return a random number for each board of `every_board`, equal for those that play alike."""
    free, *held = every_board()
    free = np.where(HAS_ROW[held[0]] | HAS_ROW[held[1]], 0, free)
    numbers = np.random.default_rng(1).integers(-(2**63), 2**63, (3, 512))
    kinds = numbers[2, free]
    for marks, of_sets in zip(held, numbers, strict=False):
        winning = of_sets * HAS_ROW[_SETS[:, None] | _SETS] * (_SETS > 0)  # By marks and by set.
        for cell in range(9):  # Each set takes in all its subsets.
            halves = winning.reshape(-1, 2, 1 << cell)
            halves[:, 1] ^= halves[:, 0]
        kinds ^= winning[marks, free]
    return np.asarray(kinds)
