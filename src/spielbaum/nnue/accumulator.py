"""NNUE inference on one thread, for either kind of network.

The accumulator holds the first layer's sums for the last position that was evaluated with each side
to move. A search asks about near relatives, so only a few rows have to be added or taken away, and
the search needs to know nothing of that. If it wants the leads after all of a position's moves, it
does better to ask for them as a batch.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import State, TwoPlayerRules
from spielbaum.native import Array, Record, blank, kernel, unsigned
from spielbaum.nnue.feature_inference import feature_lead, new_feature_sums
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_batch import PatternBatch, multiply_by_leads, new_batch, note_position
from spielbaum.nnue.pattern_inference import PatternSums, new_pattern_sums, pattern_lead
from spielbaum.nnue.pattern_weights import PatternWeights


class Accumulator(NamedTuple):
    """No code is compiled for a part that is None, as one of the first two is."""

    features: Record | None
    patterns: PatternSums | None
    batch: PatternBatch | None  # Without it, a batch's positions are evaluated as they come.
    leads: Array


def new_accumulator(game: TwoPlayerRules, network: Network) -> Accumulator:
    weights, leads = network.weights, blank(leads=(np.float64, game.max_moves)).leads
    if isinstance(weights, PatternWeights):
        sums = new_pattern_sums(game, network)
        return Accumulator(None, sums, new_batch(game, sums), leads)
    return Accumulator(new_feature_sums(game, weights), None, None, leads)


@kernel
def network_lead(game: TwoPlayerRules, accumulator: Accumulator, state: State) -> float:
    """For the side to move, in a game that is not over. Its value is the tanh of this."""
    return _lead(game, accumulator.features, accumulator.patterns, state)


@kernel
def _lead(
    game: TwoPlayerRules, features: Record | None, patterns: PatternSums | None, state: State
) -> float:
    lead = 0.0
    if features is not None:
        lead = feature_lead(game, features, state)
    if patterns is not None:
        lead = pattern_lead(game, patterns, state)
    return lead


@kernel
def add_to_batch(
    game: TwoPlayerRules, accumulator: Accumulator, index: int, state: State, side: int
) -> None:
    """Ask for this side's lead, in a game that is not over. A batch's indices count from 0."""
    accumulator.leads[unsigned(index)] = 1 if game.to_move(state) == side else -1
    _add(game, accumulator, accumulator.batch, unsigned(index), state)


@kernel
def finish_batch(game: TwoPlayerRules, accumulator: Accumulator, count: int) -> None:
    """Now the accumulator's `leads` are those of the batch."""
    _finish(game, accumulator.batch, accumulator.leads[:count])


@kernel
def _add(
    game: TwoPlayerRules, alone: Accumulator, batch: PatternBatch | None, index: int, state: State
) -> None:
    if batch is None:
        alone.leads[index] *= network_lead(game, alone, state)
    else:
        note_position(game, batch, index, state)


@kernel
def _finish(game: TwoPlayerRules, batch: PatternBatch | None, leads: Array) -> None:
    if batch is not None:
        multiply_by_leads(game, batch, leads)
