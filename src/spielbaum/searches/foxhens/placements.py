"""One matrix of bits speaks of all placements of the foxes round one set of hens.

The empty points are numbered in their order, and these numbers are called slots. Bit `b` of row `a`
is for foxes in the slots `a` and `b`, and the diagonal is for a single fox. A bit is set where the
hens succeed. Rows and columns beyond the last slot may hold anything.
"""

import numpy as np

from spielbaum.games.foxhens.board import BOARD, LINKED
from spielbaum.native import Array, kernel, lowest_bit, popcount, scratch, unsigned
from spielbaum.native.bit_matrices import (
    MATRIX_ROWS,
    Matrix,
    load_matrix,
    next_rows,
    store_matrix,
    transposed,
)

WHOLE_ROW = 2**MATRIX_ROWS - 1
_SLOTS = np.arange(MATRIX_ROWS)
_DIAGONAL = (1 << _SLOTS).astype(np.uint32)
_FULL_THEN_EMPTY = np.repeat([WHOLE_ROW, 0], MATRIX_ROWS).astype(np.uint32)
# For each slot, the placements in which no fox is there.
_VACANT = np.where(np.eye(MATRIX_ROWS), 0, WHOLE_ROW ^ _DIAGONAL[:, None]).astype(np.uint32).ravel()
_MARGIN = 12  # Every point's neighbours lie within a board that has so many more at each end.
_BOARD_WITH_MARGINS = 4 * MATRIX_ROWS
_SLANTED = LINKED[3] | LINKED[4] | LINKED[6] | LINKED[7]
_IF_NO_DIAGONALS = np.array([0 if _SLANTED >> at & 1 else WHOLE_ROW for at in range(64)], np.uint32)


@kernel
def slot_of(empty: int, point: int) -> int:
    """Return the slot of a point, or that which it would take if it were empty."""
    return popcount(empty & (1 << point) - 1)


@kernel
def rows_before(slot: int) -> Matrix:
    """Return the matrix whose rows before this slot are full, and whose others are empty."""
    return load_matrix(_FULL_THEN_EMPTY, MATRIX_ROWS - slot)


@kernel
def diagonal() -> Matrix:
    return load_matrix(_DIAGONAL, 0)


@kernel
def vacant(slot: int) -> Matrix:
    """Return the placements in which no fox stands in this slot."""
    return load_matrix(_VACANT, MATRIX_ROWS * slot)


@kernel
def all_placements(slots: int, allows_one_fox: bool) -> Matrix:
    square = rows_before(slots) & (1 << slots) - 1
    return square if allows_one_fox else square & ~diagonal()


@kernel
def before_advance(after: Matrix, left_slot: int, entered_slot: int) -> Matrix:
    """Return a matrix in the slots that there were before a hen's step forward."""
    between = rows_before(entered_slot) ^ rows_before(left_slot)
    rows = after & ~between | next_rows(after) & between
    columns = (1 << entered_slot) - (1 << left_slot)
    before = rows & (WHOLE_ROW ^ columns) | rows >> 1 & columns
    return before & vacant(entered_slot)


@kernel
def without_column(matrix: Matrix, slot: int) -> Matrix:
    before = (1 << slot) - 1
    return matrix & before | matrix >> 1 & (WHOLE_ROW ^ before)


@kernel
def mirrored(matrix: Matrix, hens: int) -> Matrix:
    """Turn the matrix of the mirror image of these hens into theirs, transposed."""
    empty = BOARD & ~hens
    images = scratch(MATRIX_ROWS, np.uint8)
    points = empty
    for slot in range(popcount(empty)):
        rank = lowest_bit(points) & 56  # Its slots come in the opposite order.
        images[slot] = slot_of(empty, rank) + slot_of(empty, rank + 8) - 1 - slot
        points &= points - 1
    return _rows_from(transposed(_rows_from(matrix, images, empty)), images, empty)


@kernel
def _rows_from(matrix: Matrix, sources: Array, empty: int) -> Matrix:
    rows, result = scratch(MATRIX_ROWS, np.uint32), scratch(MATRIX_ROWS, np.uint32)
    store_matrix(rows, 0, matrix)
    store_matrix(result, 0, matrix)
    for slot in range(popcount(empty)):
        result[slot] = rows[sources[slot]]
    return load_matrix(result, 0)


@kernel
def after_every_step(after: Matrix, empty: int) -> Matrix:
    """Return where a matrix holds after each step that the fox of the row can make."""
    rows = scratch(MATRIX_ROWS, np.uint32)
    store_matrix(rows, 0, after | diagonal())  # The other fox blocks a step.
    by_point = scratch(_BOARD_WITH_MARGINS, np.uint32)
    for at in range(0, _BOARD_WITH_MARGINS, MATRIX_ROWS):
        store_matrix(by_point, at, rows_before(MATRIX_ROWS))  # So do the hens and the edge.
    points = empty
    for slot in range(popcount(empty)):
        by_point[unsigned(_MARGIN + lowest_bit(points))] = rows[slot]
        points &= points - 1
    points = empty
    for slot in range(popcount(empty)):
        point = lowest_bit(points)
        straight = _both_sides(by_point, point, 1) & _both_sides(by_point, point, 8)
        slanted = _both_sides(by_point, point, 7) & _both_sides(by_point, point, 9)
        rows[slot] = straight & (slanted | _IF_NO_DIAGONALS[unsigned(point)])
        points &= points - 1
    return load_matrix(rows, 0)


@kernel
def _both_sides(by_point: Array, point: int, offset: int) -> int:
    at = _MARGIN + point
    return int(by_point[unsigned(at - offset)] & by_point[unsigned(at + offset)])
