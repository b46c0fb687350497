"""Arithmetic on rows of 16-bit numbers. Their compiled twins use the machine's vector registers."""

import numpy as np

from spielbaum.native.memory import Array

LANES = 128  # A row's length is a multiple of this. That many fit into eight AVX2 registers.
ONE = 255
DENSE_UNITS = 32
LEVEL_ONE, WEIGHT_ONE = 256, 1024  # What stands for 1 in a dense layer's inputs, and its weights.


def add_rows(sums: Array, table: Array, changes: Array, count: int) -> None:
    """Add the table's rows to the sums. A change of `2 * row + 1` subtracts, and `2 * row` adds."""
    for change in changes[:count]:
        (np.subtract if change & 1 else np.add)(sums, table[change >> 1], out=sums)


def squared_dot(sums: Array, weights: Array) -> int:
    """Clip each sum to 0…ONE, square it, and weigh it. A weight lies within ±127."""
    return int(np.clip(sums, 0, ONE).astype(np.int64) ** 2 @ weights.astype(np.int64))


def multiply_halves(sums: Array, products: Array) -> None:
    """Clip each sum to 0…ONE, and multiply those of the first half by those of the second."""
    left, right = np.clip(sums, 0, ONE).astype(np.int64).reshape(2, -1)
    products[:] = (left * right + LEVEL_ONE // 2) // LEVEL_ONE


def dense_layer(inputs: Array, weights: Array, biases: Array, outputs: Array) -> None:
    """Work out DENSE_UNITS outputs, clipped to 0…ONE. `in_pairs` lays out the weights."""
    pairs = inputs.astype(np.int64).reshape(-1, 1, 2) * weights.reshape(-1, DENSE_UNITS, 2)
    outputs[:DENSE_UNITS] = np.clip((pairs.sum(axis=(0, 2)) + biases) // WEIGHT_ONE, 0, ONE)


def dense_output(inputs: Array, weights: Array) -> int:
    """Return the weighted sum of a dense layer's outputs."""
    return int(inputs.astype(np.int64) @ weights.astype(np.int64))


def in_pairs(matrices: Array) -> Array:
    """Return each matrix as one row, with an output's weights for two inputs side by side."""
    return matrices.reshape(len(matrices), -1, 2, DENSE_UNITS).mT.reshape(len(matrices), -1)
