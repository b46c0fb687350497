"""Playouts, which play a puzzle to its end at random."""

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, Rules, State
from spielbaum.native import Array, Record, kernel, random_fraction, scratch, unsigned
from spielbaum.searches.puzzle.context import Context, extend


@kernel
def uniform_playout(game: Rules, context: Context, state: State, length: int) -> int:
    """Finish a game that has `length` moves so far, and return its whole length."""
    while True:
        move = game.random_move(state, context.rng)
        if move == NO_MOVE:
            return length
        extend(game, context, state, length, move)
        length += 1


@kernel
def tuned_playout(game: Rules, context: Context, state: State, length: int) -> int:
    """Finish a game as `uniform_playout` does, but choose moves by the game's own weights."""
    moves = scratch(game.max_moves, MOVE)
    sums = scratch(game.max_moves, np.float64)
    while True:
        count = game.moves(state, moves)
        if count == 0:
            return length
        total = 0.0
        for index in range(count):
            total += game.weight(state, int(moves[index]))
            sums[index] = total
        chosen = _weighted_index(context.rng, sums, count)
        extend(game, context, state, length, int(moves[chosen]))
        length += 1


@kernel
def playout(game: Rules, context: Context, state: State, length: int, tuned: bool) -> int:
    if tuned:
        return tuned_playout(game, context, state, length)
    return uniform_playout(game, context, state, length)


@kernel
def _weighted_index(rng: Record, sums: Array, count: int) -> int:
    """Return a random index, given the running sums of the weights."""
    target = random_fraction(rng) * sums[unsigned(count - 1)]
    index = 0
    while sums[index] <= target and index < count - 1:
        index += 1
    return index
