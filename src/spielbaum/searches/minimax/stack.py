"""The path from the root that depth-limited searches work on, and how they score its end.

A score is an evaluation, or else WIN less the number of moves to the win, so that a quick win
beats a slow one.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State, TwoPlayerRules
from spielbaum.native import Array, Record, blank, copy_items, kernel, stack_of, stopped, unsigned
from spielbaum.nnue.accumulator import Accumulator, network_lead
from spielbaum.searches.player import DEEPEST

WIN = 30_000
INFINITY = WIN + 1
LARGEST_EVALUATION = 20_000
NETWORK_LEAD = 2000  # The points for a lead of 1.
FULL, MATERIAL, BLIND = range(3)


class Stack(NamedTuple):
    """Index i of `states`, and of the rows in `info`, is for the position after i moves."""

    states: Array
    info: Record
    stop: Array
    accumulator: Accumulator | None  # A network, in place of the game's own evaluation.


def new_stack(game: TwoPlayerRules, stop: Array, accumulator: Accumulator | None) -> Stack:
    info = blank(
        evaluation=np.int64,  # FULL, MATERIAL or BLIND.
        nodes=np.int64,
        budget=np.int64,
        longest=np.int64,  # Of all the lines that were tried.
        aborted=np.bool_,
        estimates=np.int64,  # While this count stands still, all scores come from finished games.
        root_count=np.int64,
        root_scores=(np.int64, game.max_moves),
        root_exact=(np.bool_, game.max_moves),
        moves=(MOVE, (DEEPEST + 1, game.max_moves)),
        guesses=(np.int32, (DEEPEST + 1, game.max_moves)),  # A network's, for those moves.
        lengths=(np.int64, DEEPEST + 2),
        lines=(MOVE, (DEEPEST + 2, DEEPEST + 1)),  # The best play from each position.
    )
    return Stack(stack_of(game.start(), DEEPEST + 1), info, stop, accumulator)


@kernel
def sign_of(game: TwoPlayerRules, state: State) -> int:
    """What turns a score for side 0 into one for the side to move."""
    return -1 if game.to_move(state) else 1


@kernel
def list_moves(game: TwoPlayerRules, stack: Stack, ply: int) -> int:
    """The root's moves are there already, shuffled, so that ties fall by chance."""
    if ply == 0:
        return int(stack.info.root_count)
    return game.moves(stack.states[unsigned(ply)], stack.info.moves[unsigned(ply)])


@kernel
def step(game: TwoPlayerRules, stack: Stack, ply: int, move: int) -> None:
    child = stack.states[unsigned(ply + 1)]
    game.copy(child, stack.states[unsigned(ply)])
    game.play(child, move)
    stack.info.lengths[unsigned(ply + 1)] = 0
    stack.info.longest = max(stack.info.longest, ply + 1)


@kernel
def count_node(stack: Stack) -> bool:
    """False if the search must be abandoned instead."""
    info = stack.info
    if info.nodes >= info.budget or stopped(stack.stop):
        info.aborted = True
        return False
    info.nodes += 1
    return True


@kernel
def final_score(game: TwoPlayerRules, state: State, ply: int) -> int:
    """For side 0."""
    return int(game.result(state)) * (WIN - ply)


@kernel
def horizon_score(game: TwoPlayerRules, stack: Stack, ply: int) -> int:
    """For side 0."""
    state, info = stack.states[unsigned(ply)], stack.info
    if game.is_over(state):
        return final_score(game, state, ply)
    info.estimates += 1
    if info.evaluation == BLIND:
        return 0
    points = _points(game, state, info.evaluation, stack.accumulator)
    return max(-LARGEST_EVALUATION, min(LARGEST_EVALUATION, points))


@kernel
def _points(
    game: TwoPlayerRules, state: State, evaluation: int, accumulator: Accumulator | None
) -> int:
    """Only one of the branches is compiled, so a game needs features only for a network."""
    if accumulator is None:
        return int(game.evaluate(state)) if evaluation == FULL else int(game.material(state))
    return int(sign_of(game, state) * network_lead(game, accumulator, state) * NETWORK_LEAD)


@kernel
def update_pv(stack: Stack, ply: int, move: int) -> None:
    """The best play from here is this move, and then the line that its search has left."""
    lines, lengths = stack.info.lines, stack.info.lengths
    lines[ply, 0], lengths[ply] = move, lengths[ply + 1] + 1
    copy_items(lines[ply, 1:], lines[ply + 1], lengths[ply + 1])


@kernel
def set_root_score(stack: Stack, index: int, score: int, estimates_before: int) -> None:
    stack.info.root_scores[index] = score
    stack.info.root_exact[index] = stack.info.estimates == estimates_before
