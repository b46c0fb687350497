"""Inference for many positions at once, with a network on a few patterns.

One position's layers wait for each other, and its first rows for memory. So each layer is worked
out for the whole batch before the next, and the processor overlaps the positions. The rows are
added up afresh, which for so few of them costs less than to branch on those that have changed.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import State, TwoPlayerRules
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
from spielbaum.nnue.pattern_inference import PatternSums, lead_from_levels, read_patterns_in_play

_MOST_PLACES = 16


class PatternBatch(NamedTuple):
    network: PatternSums
    positions: Record


def new_batch(game: TwoPlayerRules, network: PatternSums) -> PatternBatch | None:
    """With room for a position after each move. None if the game has too many patterns."""
    if game.pattern_regions > 1 or game.pattern_places > _MOST_PLACES:
        return None
    width = network.rows.shape[1]
    positions = blank(
        sums=(np.int16, width),
        products=(np.int16, (game.max_moves, width // 2)),
        levels=(np.int16, (game.max_moves, DENSE_UNITS)),
        patterns=(np.int64, (game.max_moves, game.pattern_places)),
        heads=(np.uint64, game.max_moves),
    )
    return PatternBatch(network, positions)


@kernel
def note_position(game: TwoPlayerRules, batch: PatternBatch, index: int, state: State) -> None:
    network, positions = batch
    positions.heads[index] = read_patterns_in_play(game, network, state, positions.patterns[index])


@kernel
def multiply_by_leads(game: TwoPlayerRules, batch: PatternBatch, signs: Array) -> None:
    """There is a sign for each of the batch's positions."""
    (rows, own), positions = batch
    products, levels = positions.products, positions.levels
    changes, each_place = scratch(game.pattern_places, np.int64), len(rows) // game.pattern_places
    for index in range(len(signs)):
        for place in range(game.pattern_places):
            changes[place] = 2 * (place * each_place + positions.patterns[index, place])
        positions.sums[:] = 0
        add_rows(positions.sums, rows, changes, game.pattern_places)
        multiply_halves(positions.sums, products[index])
    for index in range(len(signs)):
        head = positions.heads[index]
        dense_layer(products[index], own.second[head], own.biases[head, 0], levels[index])
    for index in range(len(signs)):
        signs[index] *= lead_from_levels(own, positions.heads[index], levels[index])
