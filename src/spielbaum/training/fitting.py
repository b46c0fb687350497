"""Fit a network's floats to the targets of self-play, by the squared error of the reward."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from spielbaum.core.game import Game
from spielbaum.native import Array, StopFlag
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import Weights
from spielbaum.nnue.observed_inputs import ObservedInput
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.parallel.threads import side_by_side
from spielbaum.training.feature_gradient import FeatureGradient
from spielbaum.training.pattern_gradient import PatternGradient
from spielbaum.training.samples import Sampler, Samples
from spielbaum.training.selfplay import Games
from spielbaum.training.soap import Soap
from spielbaum.training.weight_sharing import WeightSharing

# A fit has at least so many steps, and a batch at most so many positions.
_USUAL_BATCHES = 400, 8192
_OBSERVED_BATCHES = 150, 2048  # Its first rounds are so short that the optimiser's own work counts.
_GREEDY_BATCHES = 30, 2048
_TESTED_SHARE = 0.1  # Of the positions, but at least the first of these and at most the second.
_TESTED_POSITIONS = 2000, 100_000


class Fitter:
    def __init__(
        self,
        game: Game,
        weights: Weights,
        threads: int,
        seed: int,
        observed: Sequence[ObservedInput] = (),
    ) -> None:
        self.weights = weights
        self._threads = threads
        is_on_patterns = isinstance(weights, PatternWeights)
        self._gradient: Any = (
            PatternGradient(game.rules) if is_on_patterns else FeatureGradient(game.rules, observed)
        )
        self._sampler = Sampler(game.rules, self._gradient.inputs, seed)
        self._sharing = None
        if observed and isinstance(weights, FeatureWeights):
            self._sharing = WeightSharing(game.rules, observed, weights)
        searched = _OBSERVED_BATCHES if observed else _USUAL_BATCHES
        self._batches = searched if game.traits.is_combinatorial else _GREEDY_BATCHES
        self._optimisers = [Soap(part) for part in weights]

    def fit(
        self, games: Games, count: int, rate: float, stop: StopFlag, report: Callable[[float], None]
    ) -> None:
        """Learn from `count` positions drawn from these games, at a rate that falls to zero."""
        fewest_steps, largest_batch = self._batches
        size = max(32, min(count // fewest_steps, largest_batch))
        done = 0
        with threadpool_limits(1):  # We share the work out ourselves.
            for samples, picks in self._sampler.batches(games, size):
                if done >= count or stop:
                    return
                self.step(samples, picks, rate * (1 - done / count))
                done += len(picks)
                report(done / count)

    def error_on(self, games: Games) -> float:
        """Return the mean squared error of the reward."""
        size = int(np.clip(_TESTED_SHARE * len(games.moves), *_TESTED_POSITIONS))
        samples, picks = next(self._sampler.batches(games, size))
        with threadpool_limits(1):
            return float(self._gradient(self.weights, samples, picks)[0]) / len(picks)

    def step(self, samples: Samples, picks: Array, rate: float) -> None:
        """Learn from one batch."""
        shares = np.array_split(picks, min(self._threads, len(picks)))
        jobs = [partial(self._gradient, self.weights, samples, each) for each in shares]
        gradients = [gradient for _, gradient in side_by_side(jobs)]
        slopes = [np.sum(each, axis=0) / len(picks) for each in zip(*gradients, strict=True)]
        if self._sharing:
            self._sharing.step(self.weights, slopes, rate)
        parts = zip(self.weights, self.weights.limits, self._optimisers, slopes, strict=True)
        for part, limit, optimiser, slope in parts:
            part -= np.float32(rate) * optimiser.direction(slope)
            np.clip(part, -limit, limit, out=part)
