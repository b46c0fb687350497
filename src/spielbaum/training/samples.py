"""Positions to learn from, as a network sees them. They come from replaying stored games."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import (
    Array,
    Record,
    bind,
    kernel,
    new_rng,
    random_below,
    random_fraction,
    scratch,
)
from spielbaum.support.errors import InputError
from spielbaum.training.selfplay import Games

_CHUNK = 400_000  # So many positions are replayed and shuffled together.
_INPUTS_EACH = 16  # Of positions with more inputs only some are kept, to bound the memory.
NOT_LEGAL = "A stored game of self-play breaks the rules. Has the game been changed since?"


class Samples(NamedTuple):
    inputs: Array
    heads: Array
    targets: Array


def new_samples(count: int, inputs_each: int) -> Samples:
    inputs = np.empty((count, inputs_each), np.int64)
    return Samples(inputs, np.empty(count, np.int64), np.empty(count, np.float32))


class Inputs(NamedTuple):
    """What one kind of network is told of a position."""

    reader: Any
    """Its kernel `read(game, state, side, out)` writes the inputs, and returns the first head."""
    size: int
    symmetries: Array


@kernel
def _replay(
    game: Rules,
    reader: Any,
    games: Games,
    spans: Array,
    start: State,
    state: State,
    rng: Record,
    out: Samples,
) -> None:
    """Fill `out` with evenly spaced positions of the games whose moves lie in `spans`."""
    legal = scratch(game.max_moves, MOVE)
    outputs = len(games.targets) // len(games.moves)
    kept = seen = total = 0
    for span in spans:
        total += span[1] - span[0]
    for span in spans:
        game.copy(state, start)
        for at in range(span[0], span[1]):
            if kept * total < (seen + 1) * len(out.heads):
                output = random_below(rng, outputs)
                out.heads[kept] = reader.read(game, state, output, out.inputs[kept]) + output
                out.targets[kept] = games.targets[outputs * at + output]
                kept += 1
            is_legal = False
            for index in range(game.moves(state, legal)):
                is_legal |= legal[index] == games.moves[at]
            if not is_legal:
                raise InputError(NOT_LEGAL)
            game.play(state, int(games.moves[at]))
            seen += 1


class Sampler:
    def __init__(self, game: Rules, inputs: Inputs, seed: int) -> None:
        self._game = game
        self._inputs = inputs
        self._chance = np.random.default_rng(seed)
        self._replay = bind(_replay, game)
        self._rng = new_rng(seed)

    def batches(self, games: Games, size: int) -> Iterator[tuple[Samples, Array]]:
        """Yield samples and picks without end. A pick is `symmetries * sample + symmetry`."""
        symmetries = len(self._inputs.symmetries)
        ends = np.cumsum(games.lengths, dtype=np.int64)
        spans = np.stack([ends - games.lengths, ends], axis=1)
        chunks = int(ends[-1]) // _CHUNK + 1
        while True:
            for chunk in np.array_split(self._chance.permutation(spans), chunks):
                count = int((chunk[:, 1] - chunk[:, 0]).sum())
                count = min(count, count * _INPUTS_EACH // self._inputs.size + 1)
                samples = new_samples(count, self._inputs.size)
                states = self._game.start(), self._game.start()
                self._replay(self._inputs.reader, games, chunk, *states, self._rng, samples)
                picks = symmetries * self._chance.permutation(count)
                picks += self._chance.integers(symmetries, size=count)
                yield from ((samples, each) for each in np.array_split(picks, -(-count // size)))


def symmetries_of(game: Rules, member: str, *sizes: int) -> Array:
    """Return a game's table of symmetries, or else only the identity."""
    identity = [[image for size in sizes for image in range(size)]]
    return np.array(getattr(game, member, identity), np.int64)


@kernel
def gumbel(rng: Record) -> float:
    """Return Gumbel noise. The highest of some numbers with it added is a draw by their softmax."""
    return -float(np.log(-np.log(max(random_fraction(rng), 1e-12))))
