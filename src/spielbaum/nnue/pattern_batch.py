"""Inference for many positions at once, with a network on a few patterns.

One position's layers wait for each other, and its first rows for memory. So each layer is worked
out for the whole batch before the next, and the processor overlaps the positions. The rows in
which all positions agree are added up once.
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
    copy_items,
    dense_layer,
    kernel,
    multiply_halves,
    prefetch,
    scratch,
    unsigned,
)
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_inference import (
    PatternAccumulator,
    lead_from_levels,
    new_pattern_accumulator,
    read_patterns_in_play,
)

_MOST_PLACES = 16
_LANES_PER_LINE = 32  # So many of a row's numbers share a line of the cache.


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
        common_sums=(np.int16, width),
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
    own = batch.accumulator.own
    positions = batch.positions
    products = positions.products
    levels = positions.levels
    if len(signs):
        _add_up_rows(game, batch, len(signs))
    for index in range(len(signs)):
        head = positions.heads[index]
        dense_layer(products[index], own.second[head], own.biases[head, 0], levels[index])
    for index in range(len(signs)):
        signs[index] *= lead_from_levels(own, positions.heads[index], levels[index])


@kernel
def _add_up_rows(game: Rules, batch: PatternBatch, count: int) -> None:
    """Work out the first layer's products for so many positions."""
    (rows, _), positions = batch
    patterns = positions.patterns
    rows_per_place = len(rows) // game.pattern_places
    differences = scratch(game.pattern_places, np.int64)
    for place in range(game.pattern_places):
        differences[place] = 0
    for index in range(1, count):
        for place in range(game.pattern_places):
            differences[place] |= patterns[index, place] ^ patterns[0, place]

    # Each place is written to both lists and counted in one, which needs no branch.
    changes = scratch(game.pattern_places, np.int64)
    varying_places = scratch(game.pattern_places, np.int64)
    common = varying = 0
    for place in range(game.pattern_places):
        changes[unsigned(common)] = 2 * (place * rows_per_place + patterns[0, place])
        varying_places[unsigned(varying)] = place
        common += differences[place] == 0
        varying += differences[place] != 0

    # Most of these rows are far from the cache. Asked for together, they arrive together.
    for index in range(count):
        for each in range(varying):
            at = varying_places[each]
            row = rows[unsigned(at * rows_per_place + patterns[index, unsigned(at)])]
            for lane in range(0, len(positions.sums), _LANES_PER_LINE):
                prefetch(row, lane)

    positions.common_sums[:] = 0
    add_rows(positions.common_sums, rows, changes, common)
    for index in range(count):
        for each in range(varying):
            at = varying_places[each]
            changes[each] = 2 * (at * rows_per_place + patterns[index, unsigned(at)])
        copy_items(positions.sums, positions.common_sums, len(positions.sums))
        add_rows(positions.sums, rows, changes, varying)
        multiply_halves(positions.sums, positions.products[index])
