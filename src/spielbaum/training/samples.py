"""Positions to learn from, as a network sees them. They come from replaying stored games."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State, TwoPlayerRules
from spielbaum.native import Array, bind, kernel, scratch
from spielbaum.support.errors import InputError
from spielbaum.training.selfplay import Games

_CHUNK = 400_000  # Positions that are replayed and shuffled together.
_INPUTS_EACH = 16  # Of positions with more inputs only some are kept, to bound the memory.
NOT_LEGAL = "A stored game of self-play breaks the rules. Has the game been changed since?"


class Samples(NamedTuple):
    inputs: Array
    heads: Array
    targets: Array


class Inputs(NamedTuple):
    """What one kind of network is told of a position."""

    read: Callable[[TwoPlayerRules, State, Array], int]
    """A kernel that writes the inputs, and returns the head."""
    size: int
    symmetries: Array


def _replay_with(read: Callable[[TwoPlayerRules, State, Array], int]) -> Callable[..., None]:
    @kernel
    def replay(
        game: TwoPlayerRules, games: Games, spans: Array, start: State, state: State, out: Samples
    ) -> None:
        """Evenly spaced positions of the games that begin and end at these moves."""
        legal, kept, seen, total = scratch(game.max_moves, MOVE), 0, 0, 0
        for span in spans:
            total += span[1] - span[0]
        for span in spans:
            game.copy(state, start)
            for at in range(span[0], span[1]):
                if kept * total < (seen + 1) * len(out.heads):
                    out.heads[kept] = read(game, state, out.inputs[kept])
                    out.targets[kept], kept = games.targets[at], kept + 1
                is_legal = False
                for index in range(game.moves(state, legal)):
                    is_legal |= legal[index] == games.moves[at]
                if not is_legal:
                    raise InputError(NOT_LEGAL)
                game.play(state, int(games.moves[at]))
                seen += 1

    return replay


class Sampler:
    def __init__(self, game: TwoPlayerRules, inputs: Inputs, seed: int) -> None:
        self._game, self._inputs, self._chance = game, inputs, np.random.default_rng(seed)
        self._replay = bind(_replay_with(inputs.read), game)

    def batches(self, games: Games, size: int) -> Iterator[tuple[Samples, Array]]:
        """Without end. Each pick of a batch is `symmetries * sample + symmetry`."""
        ends, turns = np.cumsum(games.lengths, dtype=np.int64), len(self._inputs.symmetries)
        spans, chunks = np.stack([ends - games.lengths, ends], axis=1), int(ends[-1]) // _CHUNK + 1
        while True:
            for chunk in np.array_split(self._chance.permutation(spans), chunks):
                count = int((chunk[:, 1] - chunk[:, 0]).sum())
                count = min(count, count * _INPUTS_EACH // self._inputs.size + 1)
                inputs = np.empty((count, self._inputs.size), np.int64)
                samples = Samples(inputs, np.empty(count, np.int64), np.empty(count, np.float32))
                self._replay(games, chunk, self._game.start(), self._game.start(), samples)
                picks = turns * self._chance.permutation(count)
                picks += self._chance.integers(turns, size=count)
                yield from ((samples, each) for each in np.array_split(picks, -(-count // size)))


def symmetries_of(game: TwoPlayerRules, member: str, *sizes: int) -> Array:
    """A game's table of symmetries, or else only the identity."""
    identity = [[image for size in sizes for image in range(size)]]
    return np.array(getattr(game, member, identity), np.int64)
