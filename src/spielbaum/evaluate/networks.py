"""Value networks as evaluators.

Each keeps an accumulator: the first layer's sums for the last position that it has judged. A search
asks about near relatives, so only a few rows have to be added or taken away.
"""

from typing import NamedTuple

from spielbaum.core.protocol import Rules, State
from spielbaum.evaluate.evaluator import BatchEvaluator, Evaluator, OneByOne, new_leads, sign_of
from spielbaum.native import Array, Record, kernel, unsigned
from spielbaum.nnue import pattern_batch
from spielbaum.nnue.feature_inference import feature_lead, new_feature_accumulator
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_batch import PatternBatch
from spielbaum.nnue.pattern_inference import (
    PatternAccumulator,
    new_pattern_accumulator,
    pattern_lead,
)
from spielbaum.nnue.pattern_weights import PatternWeights

NETWORK_LEAD = 2000
"""The `decisive_lead` of every network, which is the number of points in a lead of 1."""


def network_evaluator(game: Rules, network: Network) -> Evaluator:
    if isinstance(network.weights, PatternWeights):
        return _PatternNetwork(new_pattern_accumulator(game, network))
    return _FeatureNetwork(new_feature_accumulator(game, network.weights))


def network_batch_evaluator(game: Rules, network: Network) -> BatchEvaluator:
    if isinstance(network.weights, PatternWeights) and pattern_batch.suits(game):
        return _BatchedPatternNetwork(pattern_batch.new_batch(game, network), new_leads(game))
    return OneByOne(network_evaluator(game, network), new_leads(game))


class _FeatureNetwork(NamedTuple):
    accumulator: Record
    decisive_lead: int = NETWORK_LEAD

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        return sign_of(game, state) * feature_lead(game, self.accumulator, state) * NETWORK_LEAD


class _PatternNetwork(NamedTuple):
    accumulator: PatternAccumulator
    decisive_lead: int = NETWORK_LEAD

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        return sign_of(game, state) * pattern_lead(game, self.accumulator, state) * NETWORK_LEAD


class _BatchedPatternNetwork(NamedTuple):
    batch: PatternBatch
    leads: Array

    @kernel
    def submit(self, game: Rules, index: int, state: State, side: int) -> None:
        # The network gives the lead of the side to move. `finish` multiplies this sign by it.
        self.leads[unsigned(index)] = 1 if game.to_move(state) == side else -1
        pattern_batch.note_position(game, self.batch, unsigned(index), state)

    @kernel
    def finish(self, game: Rules, count: int) -> None:
        pattern_batch.multiply_by_leads(game, self.batch, self.leads[:count])
