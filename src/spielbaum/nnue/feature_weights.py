"""A network with one hidden layer on a game's features: floats for fitting, integers for play.

The features choose rows of `first` to add up, with its last row, the bias. Each sum is clipped
to 0…1 and squared. The game also chooses a head, whose row weighs those squares. That, with the
head's offset, is the lead of the side to move.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.native import ONE, Array

HEAD_ONE = 128  # This stands for a weight of 1 in a head.
UNIT = ONE * ONE * HEAD_ONE  # This stands for a lead of 1.
LARGEST_FIRST = 2.0
LARGEST_HEAD = 127 / HEAD_ONE
_SCALES = ONE, HEAD_ONE, UNIT
_TYPES = "<i2", "<i2", "<i4"


class FeatureWeights(NamedTuple):
    first: Array
    heads: Array
    offsets: Array

    @staticmethod
    def sizes_for(game: Rules) -> dict[str, int]:
        return {"inputs": game.feature_planes * game.feature_bits, "heads": game.feature_heads}

    @staticmethod
    def layout(inputs: int, heads: int, width: int) -> list[tuple[tuple[int, ...], str]]:
        """Return each part's shape, and the type of its integers."""
        return list(zip(((inputs + 1, width), (heads, width), (heads,)), _TYPES, strict=True))

    @classmethod
    def fresh(cls, game: Rules, width: int, seed: int) -> "FeatureWeights":
        return cls.random(**cls.sizes_for(game), width=width, seed=seed)

    @classmethod
    def random(cls, inputs: int, heads: int, width: int, seed: int) -> "FeatureWeights":
        """Return random floats, which call every position level, since their heads are zero."""
        layout = cls.layout(inputs, heads, width)
        weights = cls(*(np.zeros(shape, np.float32) for shape, _ in layout))
        weights.first[:] = np.random.default_rng(seed).normal(0, 0.06, weights.first.shape)
        weights.first[-1] = 0.2
        return weights

    @property
    def sizes(self) -> dict[str, int]:
        """The sizes that the game decides."""
        return {"inputs": len(self.first) - 1, "heads": len(self.heads)}

    @property
    def stored_sizes(self) -> dict[str, int]:
        """All that `layout` needs."""
        return self.sizes | {"width": self.width}

    @property
    def width(self) -> int:
        return int(self.first.shape[1])

    @property
    def limits(self) -> tuple[float, ...]:
        """The largest magnitude that each part's floats may have."""
        return LARGEST_FIRST, LARGEST_HEAD, LARGEST_FIRST

    def can_overflow(self) -> bool:
        return bool(np.abs(self.heads * 1.0).max() > LARGEST_HEAD * HEAD_ONE)

    def quantised(self) -> "FeatureWeights":
        scaled = zip(self, _SCALES, _TYPES, strict=True)
        return FeatureWeights(*(np.rint(part * scale).astype(kind) for part, scale, kind in scaled))

    def as_floats(self) -> "FeatureWeights":
        scaled = zip(self, _SCALES, strict=True)
        return FeatureWeights(*((part / scale).astype(np.float32) for part, scale in scaled))
