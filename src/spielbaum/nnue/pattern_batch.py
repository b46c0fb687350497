"""Inference for many positions at once, with a network on a few patterns.

One position's layers wait for each other, and its first rows for memory. So each layer is worked
out for the whole batch before the next, and the processor overlaps the positions. The rows are
added up afresh, which for so few of them costs less than to branch on those that have changed.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import (
    DENSE_UNITS,
    Array,
    Record,
    add_rows,
    blank,
    dense_layer,
    kernel,
    multiply_halves,
    scratch,
)
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_inference import (
    PatternAccumulator,
    lead_from_levels,
    new_pattern_accumulator,
    read_patterns_in_play,
)

_MOST_PLACES = 16


class PatternBatch(NamedTuple):
    accumulator: PatternAccumulator
    positions: Record


def suits(game: Rules) -> bool:
    """Return whether the game has few enough patterns for a batch to pay."""
    return game.pattern_regions == 1 and game.pattern_places <= _MOST_PLACES


def new_batch(game: Rules, network: Network) -> PatternBatch:
    """Return a batch with room for the position after each move."""
    width = network.weights.width
    positions = blank(
        sums=(np.int16, width),
        products=(np.int16, (game.max_moves, width // 2)),
        levels=(np.int16, (game.max_moves, DENSE_UNITS)),
        patterns=(np.int64, (game.max_moves, game.pattern_places)),
        heads=(np.uint64, game.max_moves),
    )
    return PatternBatch(new_pattern_accumulator(game, network), positions)


@kernel
def note_position(game: Rules, batch: PatternBatch, index: int, state: State) -> None:
    accumulator, positions = batch
    patterns = positions.patterns[index]
    positions.heads[index] = read_patterns_in_play(game, accumulator, state, patterns)


@kernel
def multiply_by_leads(game: Rules, batch: PatternBatch, signs: Array) -> None:
    """Multiply each position's sign by the lead of its side to move."""
    (rows, own), positions = batch
    products = positions.products
    levels = positions.levels
    changes = scratch(game.pattern_places, np.int64)
    rows_per_place = len(rows) // game.pattern_places
    for index in range(len(signs)):
        for place in range(game.pattern_places):
            changes[place] = 2 * (place * rows_per_place + positions.patterns[index, place])
        positions.sums[:] = 0
        add_rows(positions.sums, rows, changes, game.pattern_places)
        multiply_halves(positions.sums, products[index])
    for index in range(len(signs)):
        head = positions.heads[index]
        dense_layer(products[index], own.second[head], own.biases[head, 0], levels[index])
    for index in range(len(signs)):
        signs[index] *= lead_from_levels(own, positions.heads[index], levels[index])
