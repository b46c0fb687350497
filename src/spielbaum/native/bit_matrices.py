"""Square matrices of bits, with a word of 32 bits for each row.

In plain Python a matrix is a NumPy array. Compiled, it is a value in the machine's vector
registers. Either way it has `&`, `|`, `^` and `~`, and `& word` and `>> places` act on every row.
"""

from typing import Any

import numpy as np

from spielbaum.native.memory import Array

MATRIX_ROWS = 24
Matrix = Any


def load_matrix(words: Array, at: int) -> Matrix:
    """Return the matrix whose first row is this one of the unsigned words."""
    return words[at : at + MATRIX_ROWS].copy()


def store_matrix(words: Array, at: int, matrix: Matrix) -> None:
    words[at : at + MATRIX_ROWS] = matrix


def has_bits(matrix: Matrix) -> bool:
    return bool(matrix.any())


def next_rows(matrix: Matrix) -> Matrix:
    """Return the matrix with each row replaced by the next, and the last by zeros."""
    return np.append(matrix[1:], np.uint32(0))


def transposed(matrix: Matrix) -> Matrix:
    """Return the matrix with its rows as columns. Bits beyond the square are dropped."""
    places = np.arange(MATRIX_ROWS, dtype=np.uint32)
    bits = matrix >> places[:, np.newaxis] & 1
    return np.asarray((bits << places).sum(axis=1), np.uint32)
