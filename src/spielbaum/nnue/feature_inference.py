"""Inference for a network on features. `feature_weights` describes its layers."""

import numpy as np

from spielbaum.core.protocol import State, TwoPlayerRules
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


def new_feature_sums(game: TwoPlayerRules, weights: FeatureWeights) -> Record:
    first, heads, offsets = weights
    accumulator = blank(
        first=(np.int16, first.shape),
        heads=(np.int16, heads.shape),
        sums=(np.int16, (2, weights.width)),
        planes=(np.int64, (2, game.feature_planes)),
        changes=(np.int64, len(first)),
        offsets=(np.int64, len(offsets)),
    )
    accumulator.first, accumulator.heads, accumulator.offsets = weights
    accumulator.sums = first[-1]
    return accumulator


@kernel
def read_features(game: TwoPlayerRules, state: State, planes: Array) -> int:
    """As the game's `features`, but checked."""
    head, every = int(game.features(state, planes)), 0
    for index in range(game.feature_planes):
        every |= planes[index]
    if (every >> game.feature_bits != 0) | (head < 0) | (head >= game.feature_heads):
        raise GameError(BAD_FEATURES)
    return head


@kernel
def feature_lead(game: TwoPlayerRules, accumulator: Record, state: State) -> float:
    planes, side = scratch(game.feature_planes, np.int64), int(game.to_move(state)) & 1
    head, known, stale = read_features(game, state, planes), accumulator.planes[side], 0
    for index in range(game.feature_planes):
        stale |= int(planes[index] != known[index]) << index
    count = 0
    while stale:
        index = lowest_bit(stale)
        before = int(known[unsigned(index)])
        known[unsigned(index)] = planes[unsigned(index)]
        changed = before ^ int(planes[unsigned(index)])
        while changed:
            bit = lowest_bit(changed)
            row = index * game.feature_bits + bit
            accumulator.changes[unsigned(count)] = 2 * row + (before >> bit & 1)
            changed, count = changed & changed - 1, count + 1
        stale &= stale - 1
    add_rows(accumulator.sums[side], accumulator.first, accumulator.changes, count)
    total = squared_dot(accumulator.sums[side], accumulator.heads[unsigned(head)])
    total += accumulator.offsets[unsigned(head)]
    return float(total * (1 / UNIT))
