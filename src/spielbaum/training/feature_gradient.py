"""Backpropagation for a network on features. `nnue.feature_weights` describes its layers.

A position has few features, so a kernel that visits only their rows beats dense matrix products.
"""

import math

import numpy as np

from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import Array, bind, kernel, lowest_bit, scratch, unsigned
from spielbaum.nnue.feature_inference import read_features
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.training.samples import Inputs, Samples, symmetries_of

_ZERO, _ONE = np.float32(0), np.float32(1)


class FeatureGradient:
    def __init__(self, game: TwoPlayerRules) -> None:
        sizes = FeatureWeights.sizes_for(game).values()
        symmetries = symmetries_of(game, "feature_symmetries", *sizes)
        self.inputs = Inputs(read_features, game.feature_planes, symmetries)
        self._add_gradient = bind(add_gradient, game)

    def __call__(
        self, weights: FeatureWeights, samples: Samples, picks: Array
    ) -> tuple[float, FeatureWeights]:
        """The summed error, and its gradient."""
        gradients = FeatureWeights(*map(np.zeros_like, weights))
        images, work = self.inputs.symmetries, np.zeros((2, weights.width), np.float32)
        return self._add_gradient(weights, gradients, samples, picks, images, work), gradients


@kernel
def add_gradient(
    game: TwoPlayerRules,
    weights: FeatureWeights,
    gradients: FeatureWeights,
    samples: Samples,
    picks: Array,
    images: Array,
    work: Array,
) -> float:
    """Of the summed error, which is returned."""
    inputs, error = len(weights.first) - 1, 0.0
    rows, hidden = scratch(64 * 64 + 1, np.uint32), work[0]
    for pick in picks:
        sample, image = pick // len(images), images[pick % len(images)]
        head, count = unsigned(image[inputs + samples.heads[sample]]), 1
        rows[0] = inputs
        for plane in range(game.feature_planes):
            bits = int(samples.inputs[sample, plane])
            while bits:
                rows[count] = image[plane * game.feature_bits + lowest_bit(bits)]
                bits, count = bits & bits - 1, count + 1
        value = math.tanh(_forward(weights, rows[:count], head, hidden, work[1]))
        miss = 0.5 + 0.5 * value - samples.targets[sample]
        _backward(
            weights, gradients, rows[:count], head, hidden, np.float32(miss * (1 - value * value))
        )
        error += miss * miss
    return error


@kernel
def _forward(weights: FeatureWeights, rows: Array, head: int, hidden: Array, terms: Array) -> float:
    """The lead. `hidden` is left with the clipped sums."""
    hidden[:] = 0
    for row in rows:
        _add(hidden, weights.first[row])
    outgoing, width = weights.heads[head], len(hidden)
    for unit in range(width):
        hidden[unit] = min(max(hidden[unit], _ZERO), _ONE)
        terms[unit] = hidden[unit] * hidden[unit] * outgoing[unit]
    for part in range(32, width, 32):  # One long chain of additions could not use vectors.
        _add(terms[:32], terms[part:])
    lead = float(weights.offsets[head])
    for unit in range(32):
        lead += terms[unit]
    return lead


@kernel
def _backward(
    weights: FeatureWeights,
    gradients: FeatureWeights,
    rows: Array,
    head: int,
    hidden: Array,
    slope: np.float32,
) -> None:
    outgoing, of_head = weights.heads[head], gradients.heads[head]
    gradients.offsets[head] += slope
    for unit in range(len(hidden)):
        level = hidden[unit]
        of_head[unit] += slope * level * level
        hidden[unit] = (level + level) * slope * outgoing[unit] * np.float32(level < _ONE)
    for row in rows:
        _add(gradients.first[row], hidden)


@kernel
def _add(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] += source[index]
