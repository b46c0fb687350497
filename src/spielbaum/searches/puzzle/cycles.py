"""Tell whether a puzzle's moves can be undone, by a few games in plain Python."""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import MOVE

_RANDOM_GAMES = 2


@functools.lru_cache(maxsize=16)
def goes_in_circles(game: Game) -> bool:
    """Return whether playouts are likely to wander, so that a best-first search will do better.

    That is so if a random game does not end. Where a cost is minimised, it is enough that always
    the first move, or always the last, does not end the game.
    """
    if game.is_built_in:
        return False
    rules = getattr(game.rules, "unguarded", game.rules)
    policies: list[Callable[[list[int]], int]] = [random.Random(0).choice] * _RANDOM_GAMES
    if rules.minimise:
        policies += [min, max]
    return not all(_ends(rules, policy) for policy in policies)


def _ends(rules: Any, policy: Callable[[list[int]], int]) -> bool:
    state = rules.start()
    moves = np.empty(rules.max_moves, MOVE)
    for _ in range(rules.max_length + 1):
        legal = moves[: rules.moves(state, moves)].tolist()
        if not legal:
            return True
        rules.play(state, policy(legal))
    return False
