"""Backpropagation for a network on features. `nnue.feature_weights` describes its layers.

A position has few features, so a kernel that visits only their rows beats dense matrix products.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.core.symmetries import board_of
from spielbaum.core.traits import Traits
from spielbaum.native import Array, bind, kernel, lowest_bit, scratch, unsigned
from spielbaum.nnue.feature_inference import read_features
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.observed_inputs import (
    BITS,
    ObservedInput,
    heads_for,
    reader_of,
    symmetries_of_inputs,
)
from spielbaum.training.samples import Inputs, Samples, symmetries_of

_ZERO, _ONE = np.float32(0), np.float32(1)


class _FeatureReader(NamedTuple):
    bits: int

    @kernel
    def read(self, game: Rules, state: State, side: int, out: Array) -> int:
        return read_features(game, state, out)


class FeatureGradient:
    def __init__(self, game: Any, observed: Sequence[ObservedInput] = ()) -> None:
        if observed:
            self._bits = BITS
            images = symmetries_of_inputs(game, observed)
            symmetries = _with_heads(images, heads_for(Traits.of(game)))
            self.inputs = Inputs(reader_of(game, observed), -(-len(observed) // BITS), symmetries)
        else:
            self._bits = game.feature_bits
            self.inputs = Inputs(_FeatureReader(self._bits), game.feature_planes, _symmetries(game))
        self._add_gradient = bind(add_gradient, game)

    def __call__(
        self, weights: FeatureWeights, samples: Samples, picks: Array
    ) -> tuple[float, FeatureWeights]:
        """Return the summed error, and its gradient."""
        gradients = FeatureWeights(*map(np.zeros_like, weights))
        work = np.zeros((2, weights.width), np.float32)
        images = self.inputs.symmetries
        error = self._add_gradient(weights, gradients, samples, picks, images, self._bits, work)
        return error, gradients


def _symmetries(game: Any) -> Array:
    """Return those that a game gives for its features. For a user's, they can also be found."""
    inputs, heads = FeatureWeights.sizes_for(game).values()
    if game.is_users and not game.defines("feature_symmetries"):
        return _with_heads(board_of(game).symmetries[:, :inputs], heads)
    return symmetries_of(game, "feature_symmetries", inputs, heads)


def _with_heads(images: Array, heads: int) -> Array:
    """Add to each symmetry of the inputs that it leaves the heads as they are."""
    return np.hstack([images, np.tile(np.arange(heads), (len(images), 1))])


@kernel
def add_gradient(
    game: Rules,
    weights: FeatureWeights,
    gradients: FeatureWeights,
    samples: Samples,
    picks: Array,
    images: Array,
    plane_bits: int,
    work: Array,
) -> float:
    """Add the gradient of the summed error to `gradients`, and return that error."""
    inputs = len(weights.first) - 1
    rows = scratch(64 * 64 + 1, np.uint32)  # Those of `first` that a position adds up.
    hidden = work[0]
    error = 0.0
    for pick in picks:
        sample = pick // len(images)
        image = images[pick % len(images)]
        head = unsigned(image[inputs + samples.heads[sample]])
        rows[0] = inputs  # The last row is the bias.
        count = 1
        for plane in range(samples.inputs.shape[1]):
            bits = int(samples.inputs[sample, plane])
            while bits:
                rows[count] = image[plane * plane_bits + lowest_bit(bits)]
                count += 1
                bits &= bits - 1
        value = math.tanh(_forward(weights, rows[:count], head, hidden, work[1]))
        miss = 0.5 + 0.5 * value - samples.targets[sample]
        slope = np.float32(miss * (1 - value * value))
        _backward(weights, gradients, rows[:count], head, hidden, slope)
        error += miss * miss
    return error


@kernel
def _forward(weights: FeatureWeights, rows: Array, head: int, hidden: Array, terms: Array) -> float:
    """Return the lead, and leave the clipped sums in `hidden`."""
    hidden[:] = 0
    for row in rows:
        _add(hidden, weights.first[row])
    outgoing = weights.heads[head]
    width = len(hidden)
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
    """Add one position's gradient, given the slope of its error by the lead."""
    outgoing = weights.heads[head]
    head_gradient = gradients.heads[head]
    gradients.offsets[head] += slope
    for unit in range(len(hidden)):
        level = hidden[unit]
        head_gradient[unit] += slope * level * level
        hidden[unit] = (level + level) * slope * outgoing[unit] * np.float32(level < _ONE)
    for row in rows:
        _add(gradients.first[row], hidden)


@kernel
def _add(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] += source[index]
