"""Inference for a network on patterns. `pattern_weights` describes its layers."""

import weakref
from typing import NamedTuple, cast

import cachetools
import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import (
    DENSE_UNITS,
    LEVEL_ONE,
    WEIGHT_ONE,
    Array,
    Record,
    add_rows,
    blank,
    dense_layer,
    dense_output,
    in_pairs,
    kernel,
    large_table,
    lowest_bit,
    multiply_halves,
    scratch,
    unsigned,
)
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.support.errors import GameError
from spielbaum.support.machine import IN_A_BROWSER, require_memory

BAD_PATTERNS = "`local_patterns` has named a pattern or a head that is not there."


class PatternAccumulator(NamedTuple):
    rows: Array
    """A row of sums for each pattern in the first place, and so on. All threads share them."""
    own: Record
    """One thread's copy of the heads, and what it knows of each side's last position."""


def new_pattern_accumulator(game: Rules, network: Network) -> PatternAccumulator:
    weights = cast(PatternWeights, network.weights)
    rows = _rows(game, network)
    heads = len(weights.last)
    regions = game.pattern_regions
    places = game.pattern_places
    own = blank(
        sums=(np.int16, (2, regions, weights.width)),
        products=(np.int16, weights.width // 2),
        second=(np.int16, (heads, weights.width // 2 * DENSE_UNITS)),
        third=(np.int16, (heads, regions * DENSE_UNITS * DENSE_UNITS)),
        biases=(np.int32, (heads, 2, DENSE_UNITS)),
        last=(np.int16, (heads, DENSE_UNITS)),
        offsets=(np.int64, heads),
        patterns=(np.int64, (2, regions, places)),  # Those that are in `sums`.
        # What `second` has made of each region, and whether that still holds.
        levels=(np.int16, (2, heads, regions * DENSE_UNITS)),
        is_current=(np.bool_, (2, regions, heads)),
        new_patterns=(np.int64, regions * places),
        changes=(np.int64, 2 * places),
    )
    own.sums = rows[:: len(rows) // places].sum(axis=0, dtype=np.int16)  # Pattern 0 everywhere.
    own.second = in_pairs(weights.second[:, :-1])
    own.third = in_pairs(weights.third[:, :-1])
    biases = np.stack([weights.second[:, -1], weights.third[:, -1]], axis=1).astype(np.int32)
    own.biases = biases * LEVEL_ONE + WEIGHT_ONE // 2  # The half makes the sums round.
    own.last = weights.last[:, :-1, 0]
    own.offsets = weights.last[:, -1, 0]
    return PatternAccumulator(rows, own)


@cachetools.cached(weakref.WeakKeyDictionary(), key=lambda _, network: network)
def _rows(game: Rules, network: Network) -> Array:
    """Work out the rows. Its floats hold whole numbers, so every machine gets the same."""
    encoder, embedding, first = (layer.astype(float) for layer in network.weights[:3])
    traits = np.rint(np.asarray(game.pattern_traits, float) * WEIGHT_ONE)
    encoded = np.rint(np.maximum(_product(traits, encoder[:-1]) / WEIGHT_ONE + encoder[-1], 0))
    embedded = np.rint(_product(encoded, embedding[:-1]) / WEIGHT_ONE + embedding[-1])
    shape = game.pattern_places, len(traits), network.weights.width
    require_memory(2 * int(np.prod(shape)))
    rows = large_table(shape, np.int16)
    first *= LEVEL_ONE / WEIGHT_ONE
    for of_place, layer in zip(rows, np.split(first[:-1], len(rows)), strict=True):
        sums = _product(embedded, layer / WEIGHT_ONE)
        of_place[:] = np.rint(sums, out=sums).astype(np.int32)
    rows[0] += np.rint(first[-1]).astype(np.int16)
    return rows.reshape(-1, shape[-1])


def _product(left: Array, right: Array) -> Array:
    """Return `left @ right`. A browser has no BLAS, and there `einsum` takes half the time."""
    return np.asarray(np.einsum("ij,jk->ik", left, right) if IN_A_BROWSER else left @ right)


@kernel
def read_patterns(game: Rules, state: State, patterns: Array) -> int:
    """Call the game's `local_patterns`, and check what it gives."""
    return _patterns_below(game, state, patterns, len(game.pattern_traits))


@kernel
def read_patterns_in_play(
    game: Rules, accumulator: PatternAccumulator, state: State, patterns: Array
) -> int:
    """Do as `read_patterns`, but keep the game's large table of traits out of the machine code."""
    return _patterns_below(game, state, patterns, len(accumulator.rows) // game.pattern_places)


@kernel
def _patterns_below(game: Rules, state: State, patterns: Array, end: int) -> int:
    head = int(game.local_patterns(state, patterns))
    are_known = True
    for place in range(game.pattern_regions * game.pattern_places):
        are_known &= (patterns[place] >= 0) & (patterns[place] < end)
    if not are_known or not 0 <= head < game.feature_heads:
        raise GameError(BAD_PATTERNS)
    return head


@kernel
def pattern_lead(game: Rules, accumulator: PatternAccumulator, state: State) -> float:
    """Return the lead of the side to move, working out only the regions that have changed."""
    own = accumulator.own
    side = int(game.to_move(state)) & 1
    patterns = own.new_patterns
    head = unsigned(read_patterns_in_play(game, accumulator, state, patterns))
    for region in range(game.pattern_regions):
        if _update_sums(game, accumulator, side, region, patterns[region * game.pattern_places :]):
            own.is_current[side, region] = False
        if not own.is_current[side, region, head]:
            own.is_current[side, region, head] = True
            multiply_halves(own.sums[side, region], own.products)
            levels = own.levels[side, head, region * DENSE_UNITS :]
            dense_layer(own.products, own.second[head], own.biases[head, 0], levels)
    return lead_from_levels(own, head, own.levels[side, head])


@kernel
def lead_from_levels(own: Record, head: int, levels: Array) -> float:
    """Return the lead that the last two layers make of the outputs of `second`."""
    third = scratch(DENSE_UNITS, np.int16)
    dense_layer(levels, own.third[head], own.biases[head, 1], third)
    total = dense_output(third, own.last[head]) + own.offsets[head] * LEVEL_ONE
    return float(total * (1 / (LEVEL_ONE * WEIGHT_ONE)))


@kernel
def _update_sums(
    game: Rules, accumulator: PatternAccumulator, side: int, region: int, patterns: Array
) -> bool:
    """Bring a region's sums up to date, and return whether any of its patterns had changed."""
    own = accumulator.own
    rows_per_place = len(accumulator.rows) // game.pattern_places
    known = own.patterns[side, region]
    stale = 0  # It has a bit for each place that differs.
    for place in range(game.pattern_places):
        stale |= int(patterns[place] != known[place]) << place
    if not stale:
        return False
    count = 0
    while stale:
        place = unsigned(lowest_bit(stale))
        row = int(place) * rows_per_place
        own.changes[unsigned(count)] = 2 * (row + patterns[place])
        own.changes[unsigned(count + 1)] = 2 * (row + known[place]) + 1
        known[place] = patterns[place]
        count += 2
        stale &= stale - 1
    add_rows(own.sums[side, region], accumulator.rows, own.changes, count)
    return True
