"""What chance has done for each side."""

import random
from collections.abc import Callable

import numpy as np

from spielbaum.core.game import Position
from spielbaum.searches.player import Analysis

_MOST_OUTCOMES = 36  # With more, a roll is compared with a sample of others,
_SAMPLED = 12  # of this size.


def luck_of(
    before: Position, after: Position, analyse: Callable[[Position, float], Analysis]
) -> tuple[float, ...] | None:
    """Return how much more each side can expect `after` some moves of chance than `before` them.

    `analyse` takes a position and its share of the time. If it tells no payoffs, this gives None.
    """
    outcomes = _outcomes(before)
    payoffs = {}
    for position in dict.fromkeys([after, *outcomes]):
        if position.over:
            payoffs[position] = np.array([*map(position.game.oriented, position.payoffs)], float)
        elif found := analyse(position, 1 / len(outcomes)).payoffs:
            payoffs[position] = np.array(found, float)
        else:
            return None
    expected = sum(share * payoffs[position] for position, share in outcomes.items())
    return tuple((np.round(payoffs[after] - expected, 3) + 0.0).tolist())


def _outcomes(before: Position) -> dict[Position, float]:
    """Return the positions at which chance may be done, with their probabilities."""
    outcomes: dict[Position, float] = {}
    waiting = [(before, 1.0)]
    for position, share in waiting:  # It grows on the way.
        if not position.awaits_chance:
            outcomes[position] = outcomes.get(position, 0) + share
        elif len(waiting) + len(position.moves) > 2 * _MOST_OUTCOMES:
            return _sampled(before)
        else:
            waiting += [(position.play_legal(m), share * p) for m, p in position.odds.items()]
    return outcomes if len(outcomes) <= _MOST_OUTCOMES else _sampled(before)


def _sampled(before: Position) -> dict[Position, float]:
    dice = random.Random(before.text)
    drawn = [before.after_chance(dice) for _ in range(_SAMPLED)]
    return {position: drawn.count(position) / _SAMPLED for position in drawn}
