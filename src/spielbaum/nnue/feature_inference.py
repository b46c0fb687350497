"""Inference for a network on features. `feature_weights` describes its layers."""

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import (
    Array,
    Record,
    add_rows,
    blank,
    kernel,
    lowest_bit,
    scratch,
    squared_dot,
    unsigned,
)
from spielbaum.nnue.feature_weights import UNIT, FeatureWeights
from spielbaum.support.errors import GameError

BAD_FEATURES = "`features` has set a bit beyond feature_bits, or returned a head that is not there."


def new_feature_accumulator(game: Rules, weights: FeatureWeights) -> Record:
    return new_accumulator(weights, game.feature_bits)


def new_accumulator(weights: FeatureWeights, bits: int) -> Record:
    """Return the weights, with the first layer's sums for each side's last position."""
    first, heads, offsets = weights
    inputs = len(first) - 1
    accumulator = blank(
        first=(np.int16, first.shape),
        heads=(np.int16, heads.shape),
        sums=(np.int16, (2, weights.width)),
        planes=(np.int64, (2, -(-inputs // bits))),  # The features that are in those sums.
        bits=np.int64,  # Of a plane.
        changes=(np.int64, len(first)),
        offsets=(np.int64, len(offsets)),
    )
    accumulator.first, accumulator.heads, accumulator.offsets = weights
    accumulator.sums = first[-1]
    accumulator.bits = bits
    return accumulator


@kernel
def read_features(game: Rules, state: State, planes: Array) -> int:
    """Call the game's `features`, and check what it gives."""
    head = int(game.features(state, planes))
    all_bits = 0
    for index in range(game.feature_planes):
        all_bits |= planes[index]
    if (all_bits >> game.feature_bits != 0) | (head < 0) | (head >= game.feature_heads):
        raise GameError(BAD_FEATURES)
    return head


@kernel
def feature_lead(game: Rules, accumulator: Record, state: State) -> float:
    """Return the lead of the side to move."""
    planes = scratch(game.feature_planes, np.int64)
    head = read_features(game, state, planes)
    side = int(game.to_move(state)) & 1
    update_sums(accumulator, side, planes)
    return lead_by_head(accumulator, side, head)


@kernel
def update_sums(accumulator: Record, side: int, planes: Array) -> None:
    """Make a side's sums those of these planes, by the features that differ from its last."""
    known = accumulator.planes[side]
    stale = 0  # It has a bit for each plane that differs.
    for index in range(len(known)):
        stale |= int(planes[index] != known[index]) << index
    count = 0
    while stale:
        index = lowest_bit(stale)
        before = int(known[unsigned(index)])
        known[unsigned(index)] = planes[unsigned(index)]
        changed = before ^ int(planes[unsigned(index)])
        while changed:
            bit = lowest_bit(changed)
            row = index * accumulator.bits + bit
            accumulator.changes[unsigned(count)] = 2 * row + (before >> bit & 1)
            count += 1
            changed &= changed - 1
        stale &= stale - 1
    add_rows(accumulator.sums[side], accumulator.first, accumulator.changes, count)


@kernel
def lead_by_head(accumulator: Record, side: int, head: int) -> float:
    total = squared_dot(accumulator.sums[side], accumulator.heads[unsigned(head)])
    total += accumulator.offsets[unsigned(head)]
    return float(total * (1 / UNIT))
