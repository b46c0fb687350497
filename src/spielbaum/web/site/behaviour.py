"""How a user's game behaves. In Pyodide `hash` and NumPy's `int` have only 32 bits."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import MOVE
from spielbaum.support.digests import digest_of
from spielbaum.support.errors import OutgrownError

_GAMES = 3
_MOVES = 60


def behaviour_of(game: Game) -> str:
    """Return a digest of the states, keys and moves of a few short games, as kernels see them."""
    return digest_of(repr(each).encode() for each in _sightings(game))


def _sightings(game: Game) -> Iterator[object]:
    rules = game.rules
    out = np.zeros(rules.max_moves, MOVE)
    chance = random.Random(0)
    for _ in range(_GAMES):
        state = rules.start()
        with contextlib.suppress(OutgrownError):
            for _ in range(_MOVES):
                moves = sorted(out[: rules.moves(state, out)].tolist())
                yield state.tobytes(), int(rules.key(state)), moves
                if not moves:
                    break
                rules.play(state, chance.choice(moves))
