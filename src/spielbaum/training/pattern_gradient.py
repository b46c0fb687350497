"""Backpropagation for a network on patterns. `nnue.pattern_weights` describes its layers."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import LEVEL_ONE, ONE, Array, kernel
from spielbaum.nnue.pattern_inference import read_patterns
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.training.samples import Inputs, Samples, symmetries_of

_HIGHEST = np.float32(ONE / LEVEL_ONE)


class _PatternReader(NamedTuple):
    places: int

    @kernel
    def read(self, game: Rules, state: State, side: int, out: Array) -> int:
        return read_patterns(game, state, out)


class PatternGradient:
    def __init__(self, game: Rules) -> None:
        self._traits = np.asarray(game.pattern_traits, np.float32)
        sizes = game.pattern_regions * game.pattern_places, len(self._traits), game.feature_heads
        symmetries = symmetries_of(game, "pattern_symmetries", *sizes)
        places, self._patterns, self._heads = np.split(symmetries, np.cumsum(sizes[:2]), axis=1)
        self._origins = np.argsort(places, axis=1)
        self.inputs = Inputs(_PatternReader(sizes[0]), sizes[0], symmetries)

    def __call__(
        self, weights: PatternWeights, samples: Samples, picks: Array
    ) -> tuple[float, PatternWeights]:
        """Return the summed error, and its gradient."""
        patterns, heads, targets = self._images(samples, picks)
        # Only the patterns that occur are encoded, so they are numbered anew.
        is_used = np.bincount(patterns.ravel(), minlength=len(self._traits)) > 0
        patterns = (np.cumsum(is_used) - 1)[patterns]
        traits = self._traits[is_used]
        encoded = np.maximum(_forward(weights.encoder, traits), 0)
        embedded = _forward(weights.embedding, encoded)

        gradients = PatternWeights(*map(np.zeros_like, weights))
        error = 0.0
        slopes = np.empty((len(picks), patterns.shape[1] * weights.embedded), np.float32)
        for head in np.unique(heads):
            part = slice(*np.searchsorted(heads, (head, head + 1)))
            inputs = embedded.take(patterns[part], axis=0).reshape(-1, slopes.shape[1])
            missed, slopes[part] = _through_head(weights, gradients, head, inputs, targets[part])
            error += missed

        from scipy import sparse  # It is an extra, and listing the options must do without it.

        # A sparse product adds up each pattern's slopes over the places where it occurs.
        uses = np.ones(patterns.size, np.float32), patterns.ravel(), np.arange(patterns.size + 1)
        slope = sparse.csc_array(uses) @ slopes.reshape(-1, weights.embedded)
        slope = _backward(weights.embedding, gradients.embedding, encoded, slope) * (encoded > 0)
        _add_gradient(gradients.encoder, traits, slope)
        return error, gradients

    def _images(self, samples: Samples, picks: Array) -> tuple[Array, Array, Array]:
        """Return patterns, heads and targets under each pick's symmetry, ordered by head."""
        sample, symmetry = np.divmod(picks, len(self._heads))
        heads = self._heads[symmetry, samples.heads[sample]]
        order = np.argsort(heads, kind="stable")
        sample, symmetry = sample[order], symmetry[order]
        patterns = samples.inputs[sample[:, None], self._origins[symmetry]]
        return self._patterns[symmetry[:, None], patterns], heads[order], samples.targets[sample]


def _through_head(
    weights: PatternWeights, gradients: PatternWeights, head: int, inputs: Array, targets: Array
) -> tuple[float, Array]:
    """Add the gradients from `first` on, and return the error and its slope by the `inputs`."""
    regions = inputs.reshape(-1, len(weights.first) - 1)
    sums = _clipped(_forward(weights.first, regions))
    left, right = np.split(sums, 2, axis=1)
    products = left * right
    second = _clipped(_forward(weights.second[head], products)).reshape(len(inputs), -1)
    third = _clipped(_forward(weights.third[head], second))
    values = np.tanh(_forward(weights.last[head], third))
    misses = 0.5 + 0.5 * values - targets[:, None]

    slope = misses * (1 - values * values)
    slope = _backward(weights.last[head], gradients.last[head], third, slope) * _is_inside(third)
    slope = _backward(weights.third[head], gradients.third[head], second, slope)
    slope = (slope * _is_inside(second)).reshape(len(regions), -1)
    slope = _backward(weights.second[head], gradients.second[head], products, slope)
    slope = np.hstack([slope * right, slope * left]) * _is_inside(sums)
    slope = _backward(weights.first, gradients.first, regions, slope)
    return float(np.square(misses).sum()), slope.reshape(inputs.shape)


def _forward(layer: Array, inputs: Array) -> Array:
    outputs: Array = inputs @ layer[:-1]
    outputs += layer[-1]
    return outputs


def _backward(layer: Array, gradient: Array, inputs: Array, slope: Array) -> Array:
    """Add a layer's gradient, and turn the slope by its outputs into that by its inputs."""
    _add_gradient(gradient, inputs, slope)
    return np.asarray(slope @ layer[:-1].T)


def _add_gradient(gradient: Array, inputs: Array, slope: Array) -> None:
    gradient[:-1] += inputs.T @ slope
    gradient[-1] += slope.sum(axis=0)


def _clipped(sums: Array) -> Array:
    return np.clip(sums, 0, _HIGHEST, out=sums)


def _is_inside(levels: Array) -> Array:
    return (levels > 0) & (levels < _HIGHEST)
