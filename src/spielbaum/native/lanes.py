"""Arithmetic on rows of 16-bit numbers. Their compiled twins use the machine's vector registers."""

import numpy as np

from spielbaum.native.memory import Array

LANES = 128  # A row's length is a multiple of this. That many fit into eight AVX2 registers.
ONE = 255


def add_rows(sums: Array, table: Array, changes: Array, count: int) -> None:
    """A change is `2 * row` to add that row of the table, and one more to subtract it."""
    for change in changes[:count]:
        (np.subtract if change & 1 else np.add)(sums, table[change >> 1], out=sums)


def squared_dot(sums: Array, weights: Array) -> int:
    """Clip each sum to 0…ONE, square it, and weigh it. A weight lies within ±127."""
    return int(np.clip(sums, 0, ONE).astype(np.int64) ** 2 @ weights.astype(np.int64))
