"""Value networks as evaluators.

Each keeps an accumulator: the first layer's sums for the last position that it has judged. A search
asks about near relatives, so only a few rows have to be added or taken away.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import Rules, State
from spielbaum.evaluate.evaluator import (
    BatchEvaluator,
    Evaluator,
    OneByOne,
    PayoffEvaluator,
    new_leads,
    sign_of,
)
from spielbaum.native import Array, Record, kernel, scratch, unsigned
from spielbaum.nnue import pattern_batch
from spielbaum.nnue.feature_inference import (
    feature_lead,
    lead_by_head,
    new_accumulator,
    new_feature_accumulator,
    update_sums,
)
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import Network
from spielbaum.nnue.observed_inputs import BITS, MOST_PLANES, InputReader, outputs_for, reader_of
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
    if network.observed:
        return _observing_network(game, network)
    return _FeatureNetwork(new_feature_accumulator(game, network.weights))


def network_batch_evaluator(game: Rules, network: Network) -> BatchEvaluator:
    if isinstance(network.weights, PatternWeights) and pattern_batch.suits(game):
        return _BatchedPatternNetwork(pattern_batch.new_batch(game, network), new_leads(game))
    return OneByOne(network_evaluator(game, network), new_leads(game))


def payoff_evaluator(game: Game, network: Network) -> PayoffEvaluator:
    """Return the evaluator for a game with chance, payoffs or hidden information."""
    inner = _observing_network(game.rules, network)
    traits = game.traits
    return _PayoffNetwork(inner, network.scale, outputs_for(traits), traits.has_hidden_information)


def _observing_network(game: Rules, network: Network) -> "_ObservingNetwork":
    assert isinstance(network.weights, FeatureWeights)
    accumulator = new_accumulator(network.weights, BITS)
    return _ObservingNetwork(reader_of(game, network.observed), accumulator)


class _ObservingNetwork(NamedTuple):
    reader: InputReader
    accumulator: Record
    decisive_lead: int = NETWORK_LEAD

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        side, head = self.turn_to(game, state, 0)
        return (1 - 2 * side) * lead_by_head(self.accumulator, side, head) * NETWORK_LEAD

    @kernel
    def turn_to(self, game: Rules, state: State, observer: int) -> tuple[int, int]:
        """Update one side's sums for this position. Return that side, and the first head."""
        planes = scratch(MOST_PLANES, np.int64)
        head = self.reader.read(game, state, observer, planes)
        side = int(game.to_move(state)) & 1
        update_sums(self.accumulator, side, planes)
        return side, head


class _PayoffNetwork(NamedTuple):
    """Its leads correct the game's own estimate, which in a puzzle is the score so far."""

    network: _ObservingNetwork
    scale: float
    outputs: int
    has_views: bool
    """If so, it tells each side's payoff from that side's view alone."""

    @kernel
    def evaluate_for_all(self, game: Rules, state: State, out: Array) -> None:
        if game.is_over(state):
            game.write_payoffs(state, out)
            return
        game.estimate_payoffs(state, out)
        side, head = self.network.turn_to(game, state, 0)
        for output in range(self.outputs):
            if output and self.has_views:
                self.network.turn_to(game, state, output)
            out[output] += self.scale * lead_by_head(self.network.accumulator, side, head + output)
        if self.outputs < game.side_count:
            out[1] = -out[0]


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
