"""A network on a game's local patterns: floats for fitting, integers for play.

    a pattern's traits → `encoder`, ReLU → `embedding`          the same in every place
    the embeddings of all places → `first`, clipped to 0…1      the sums of the accumulator
    their first half × their second half → `second`, clipped → `third`, clipped → `last`

The last three layers are the head, of which the game chooses one. What `last` gives is the lead of
the side to move. Each layer's last row is its bias. If the game has several regions, each goes
through the same layers as far as `second`, and `third` reads them all.

Play adds up a row for each place's pattern. Those rows are no free weights but are worked out from
the first three layers, so that rare patterns learn from common ones and the file stays small.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.native import DENSE_UNITS, WEIGHT_ONE, Array

ENCODERS = 64, 128, 192, 256  # Units. An embedding has three numbers for every eight of them.
_LARGEST = 8.0
_GAINS = 2.0, 1.0, 0.5, 1.0, 1.0, 0.0  # Each layer begins with random weights of this size,
_BIASES = 0.0, 0.0, 0.3, 0.3, 0.3, 0.0  # and with this bias.


class PatternWeights(NamedTuple):
    encoder: Array
    embedding: Array
    first: Array
    second: Array
    third: Array
    last: Array

    @staticmethod
    def sizes_for(game: Rules) -> dict[str, int]:
        traits = np.shape(game.pattern_traits)[1]
        return {
            "places": game.pattern_places,
            "traits": traits,
            "heads": game.feature_heads,
            "regions": game.pattern_regions,
        }

    @staticmethod
    def layout(
        places: int,
        traits: int,
        heads: int,
        width: int,
        regions: int = 1,
        encoder: int = ENCODERS[0],
    ) -> list[tuple[tuple[int, ...], str]]:
        """Return each part's shape, and the type of its integers."""
        embedded = encoder * 3 // 8
        shared = (traits, encoder), (encoder, embedded), (places * embedded, width)
        head = (width // 2, DENSE_UNITS), (regions * DENSE_UNITS, DENSE_UNITS), (DENSE_UNITS, 1)
        return [
            *(((inputs + 1, outputs), "<i2") for inputs, outputs in shared),
            *(((heads, inputs + 1, outputs), "<i2") for inputs, outputs in head),
        ]

    @classmethod
    def fresh(cls, game: Rules, width: int, seed: int) -> "PatternWeights":
        """Return random floats, whose heads are alike and call every position level."""
        return cls._random(cls.layout(**cls.sizes_for(game), width=width), seed)

    @classmethod
    def _random(cls, layout: list[tuple[tuple[int, ...], str]], seed: int) -> "PatternWeights":
        chance = np.random.default_rng(seed)
        weights = cls(*(np.zeros(shape, np.float32) for shape, _ in layout))
        for layer, gain, bias in zip(weights, _GAINS, _BIASES, strict=True):
            layer[:] = chance.normal(0, gain / np.sqrt(layer.shape[-2]), layer.shape[-2:])
            layer[..., -1, :] = bias
        return weights

    def with_encoder(self, units: int, seed: int) -> "PatternWeights":
        """Return floats with a wider encoder. Leads stay, as nothing reads the new units yet."""
        layout = self.layout(**self.sizes, width=self.width, encoder=units)
        encoder, embedding, first, *_ = self._random(layout, seed)
        encoded = self.encoder_units
        embedded = self.embedded
        places = self.sizes["places"]
        encoder[:, :encoded] = self.encoder
        embedding[:, :embedded] = 0
        embedding[[*range(encoded), -1], :embedded] = self.embedding
        first[:] = 0
        by_place = first[:-1].reshape(places, -1, self.width)
        by_place[:, :embedded] = self.first[:-1].reshape(places, -1, self.width)
        first[-1] = self.first[-1]
        return self._replace(encoder=encoder, embedding=embedding, first=first)

    @property
    def encoder_units(self) -> int:
        return int(self.encoder.shape[1])

    @property
    def embedded(self) -> int:
        """How many numbers stand for a pattern."""
        return int(self.embedding.shape[1])

    @property
    def sizes(self) -> dict[str, int]:
        """The sizes that the game decides."""
        places = (len(self.first) - 1) // self.embedded
        traits = len(self.encoder) - 1
        regions = self.third.shape[1] // DENSE_UNITS
        return {"places": places, "traits": traits, "heads": len(self.last), "regions": regions}

    @property
    def stored_sizes(self) -> dict[str, int]:
        """All that `layout` needs."""
        return self.sizes | {"encoder": self.encoder_units, "width": self.width}

    @property
    def width(self) -> int:
        return int(self.first.shape[1])

    @property
    def limits(self) -> tuple[float, ...]:
        """The largest magnitude that each part's floats may have."""
        return (_LARGEST,) * len(self)

    def can_overflow(self) -> bool:
        return any(np.abs(layer * 1.0).max() > _LARGEST * WEIGHT_ONE for layer in self)

    def quantised(self) -> "PatternWeights":
        return PatternWeights(*(np.rint(layer * WEIGHT_ONE).astype("<i2") for layer in self))

    def as_floats(self) -> "PatternWeights":
        return PatternWeights(*((layer / WEIGHT_ONE).astype(np.float32) for layer in self))
