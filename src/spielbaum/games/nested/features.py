"""What a network sees of Meta tic-tac-toe: a plane for each small board, and a head for the target.

    bits  0-8 the mover's cells     9-17 the foe's
         18-26 the free cells that would win the board for the mover     27-35 for the foe
         36, 37 the mover, the foe, has won it     38, 39 can still win it     40, 41 can at once
         42 it is drawn     43, 44 winning it would win the game for the mover, for the foe

Of a closed board it sees only the result.
"""

import functools
from typing import Any

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.nested import tables
from spielbaum.games.nested.tables import COMPLETING, HAS_ROW, TERNARY
from spielbaum.native import Array, kernel, unsigned

PLANES = 9
BITS = 45
HEADS = 10
_FREE_CHOICE = 9  # The head where no board is forced.
_CELL_BITS = 36
_DECISIVE = 43


@functools.cache
def board_planes() -> Array:
    """Return the plane of each board, at the index TERNARY[own] + 2 * TERNARY[foe]."""
    free, own, foe = tables.every_board()
    running = closed = np.zeros(3**9, np.int64)
    for side, marks in enumerate((own, foe)):
        threats = COMPLETING[marks] & free
        running = running | marks << 9 * side | threats << 18 + 9 * side
        running |= HAS_ROW[marks | free] * (1 << 38 + side) | (threats != 0) * (1 << 40 + side)
        closed = closed | HAS_ROW[marks] * (1 << 36 + side)
    return np.where(closed, closed, np.where(free, running, 1 << 42))


@kernel
def features(game: Any, state: State, out: Array) -> int:
    side = int(state.side) & 1
    own, foe = state.marks[side], state.marks[1 - side]
    running = ~int(state.closed[0])
    mine, theirs = COMPLETING[unsigned(own[0])] & running, COMPLETING[unsigned(foe[0])] & running
    for leaf in range(9):
        board = TERNARY[unsigned(own[leaf + 1])] + 2 * TERNARY[unsigned(foe[leaf + 1])]
        decisive = int(mine) >> leaf & 1 | (int(theirs) >> leaf & 1) << 1
        out[leaf] = game.board_planes[unsigned(board)] | decisive << _DECISIVE
    return int(game.forced_leaf(state))


def symmetries() -> Array:
    bits = np.arange(BITS)
    images = []
    for image in tables.symmetries(2):
        within = np.where(bits < _CELL_BITS, bits - bits % 9 + image[bits % 9], bits)
        images.append([*(BITS * image[:, None] + within).ravel(), *image, _FREE_CHOICE])
    return np.array(images)
