"""How large a game's payoffs are, which a few random games tell."""

import functools
import statistics
from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import NO_MOVE
from spielbaum.native import new_rng

_GAMES = 300
_MOVES = 3000  # No game begins after so many moves in all,
_LONGEST_GAME = 20_000  # and one that gets this long is left out.


class Stakes(NamedTuple):
    usual: float
    """The standard deviation of a payoff. It is 1 in a game for a win or a loss."""
    largest_lead: float
    """The most by which one side's payoff has exceeded another's."""


@functools.lru_cache(maxsize=16)
def stakes_of(game: Game) -> Stakes:
    """Return the stakes, which are the same in every run."""
    rows = [] if game.traits.is_zero_sum else _random_payoffs(game)
    usual = statistics.pstdev([each for row in rows for each in row] or [0])
    largest_lead = max((max(row) - min(row) for row in rows), default=0)
    return Stakes(usual or 1.0, largest_lead or 2.0)


def _random_payoffs(game: Game) -> list[list[float]]:
    rules = game.rules
    rng = new_rng(0)
    payoffs = np.zeros(game.traits.side_count)
    rows: list[list[float]] = []
    moves = 0
    while moves < _MOVES and len(rows) < _GAMES:
        state = rules.start()
        for _ in range(_LONGEST_GAME):
            moves += 1
            if (move := rules.random_move(state, rng)) == NO_MOVE:
                rules.write_payoffs(state, payoffs)
                rows.append(payoffs.tolist())
                break
            rules.play(state, move)
    return rows
