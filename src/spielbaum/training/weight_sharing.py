"""Weights that are shared across a board while a network is fitted.

The hidden units are laid out as a few channels over the board. Each begins as a small convolution
round its cell, and whatever one cell learns of its neighbourhood, all learn. Every weight also
takes steps of its own, so the network stays an ordinary dense one, and plays as fast.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spielbaum.core.observation import entries_of
from spielbaum.core.symmetries import OFF_THE_BOARD, board_of
from spielbaum.native import Array
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.observed_inputs import ObservedInput, places_of
from spielbaum.training.soap import Soap

_REACH = 1  # A unit's neighbourhood reaches so many cells each way.
_SIDE = 2 * _REACH + 1
_FIRST_SPREAD = 0.25  # Of a new convolution's weights.
_FAINT = 0.3  # Its unit's other weights begin smaller by this factor.
_PACE = 3  # A shared weight has far more data behind it, so it takes so much larger steps.


class WeightSharing:
    """It knows which shared weight each weight of the first layer and of the heads stands for."""

    def __init__(self, rules: Any, inputs: Sequence[ObservedInput], like: FeatureWeights) -> None:
        board = board_of(rules)
        places = places_of(rules, inputs)
        cells = board.cells[places]
        size = board.shape[0] * board.shape[1]
        channels = like.width // size if min(board.shape) >= _SIDE else 0
        entries = entries_of(rules)
        kinds: dict[object, int] = {}
        kind_of = np.zeros(len(inputs), int)
        for number in np.flatnonzero(cells != OFF_THE_BOARD).tolist():
            kind = entries[places[number]].field, *inputs[number][1:]
            kind_of[number] = kinds.setdefault(kind, len(kinds))

        # The shared first layer has a row for each kind of input and offset, and then the bias.
        channel, centre = np.divmod(np.arange(channels * size), size)
        down, right = np.subtract(
            np.divmod(cells[:, None], board.shape[1]), np.divmod(centre[None], board.shape[1])
        )
        is_near = (np.maximum(abs(down), abs(right)) <= _REACH) & (cells != OFF_THE_BOARD)[:, None]
        rows = (kind_of[:, None] * _SIDE + down + _REACH) * _SIDE + right + _REACH
        bias = len(kinds) * _SIDE**2
        rows = np.vstack([np.where(is_near, rows, -1), np.full(len(channel), bias)])
        heads = np.repeat(np.arange(len(like.heads))[:, None], len(channel), axis=1)
        self._parts = (
            [
                _SharedPart(rows, channel, (bias + 1, channels)),
                _SharedPart(heads, channel, (len(like.heads), channels)),
            ]
            if channels
            else []
        )

    def begin(self, weights: FeatureWeights, seed: int) -> None:
        """Make convolutions of a new network's units."""
        for first in self._parts[:1]:
            shared = np.random.default_rng(seed).normal(0, _FIRST_SPREAD, first.shape)
            shared[-1] = 0
            weights.first[:-1, : first.units] *= _FAINT
            first.add(weights.first, shared)

    def step(self, weights: Sequence[Array], gradients: Sequence[Array], rate: float) -> None:
        for part, own, gradient in zip(self._parts, weights, gradients, strict=False):
            part.add(own, -_PACE * rate * part.direction(gradient))


class _SharedPart:
    def __init__(self, rows: Array, channel: Array, shape: tuple[int, int]) -> None:
        """`rows` has the shared row of each weight of the units in `channel`, or -1."""
        self.shape = shape
        self.units = len(channel)
        self._own = np.nonzero(rows >= 0)
        self._shared = rows[self._own] * shape[1] + channel[self._own[1]]
        self._optimiser = Soap(np.zeros(shape, np.float32))

    def add(self, own: Array, shared: Array) -> None:
        own[self._own] += shared.ravel()[self._shared]

    def direction(self, gradient: Array) -> Array:
        sums = np.bincount(self._shared, gradient[self._own], self.shape[0] * self.shape[1])
        return self._optimiser.direction(sums.reshape(self.shape).astype(np.float32))
