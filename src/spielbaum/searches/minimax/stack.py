"""The path from the root that depth-limited searches work on, and how they score its end.

A *ply* counts the moves from the root. A *score* is the evaluator's points, or else WIN_SCORE less
the ply of the win, so that a quick win beats a slow one.

A score is *proven* if it rests on finished games alone. To tell that, `info.estimates` counts the
evaluations that the search has relied on: a score is proven if the count has not grown meanwhile.
So a search takes evaluations off the count again once its score no longer depends on them.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.evaluate.evaluator import Evaluator
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    blank,
    copy_items,
    kernel,
    stack_of,
    stopped,
    unsigned,
)
from spielbaum.searches.player import DEEPEST

WIN_SCORE = 30_000
INFINITY = WIN_SCORE + 1
LARGEST_EVALUATION = 20_000  # A score beyond this is a win or a loss.


class Stack(NamedTuple):
    """Index i of `states`, and of the rows in `info`, is for the position at ply i."""

    states: Array
    info: Record
    """The counters, the move lists and the results, which `new_stack` lists."""
    stop: Array
    evaluator: Evaluator


def new_stack(game: Rules, evaluator: Evaluator) -> Stack:
    info = blank(
        nodes=np.int64,
        budget=np.int64,  # The search is aborted after so many nodes.
        deepest=np.int64,  # The highest ply that was reached.
        aborted=np.bool_,
        estimates=np.int64,
        root_count=np.int64,  # The number of the root's moves.
        root_scores=(np.int64, game.max_moves),
        root_proven=(np.bool_, game.max_moves),
        moves=(MOVE, (DEEPEST + 1, game.max_moves)),
        line_lengths=(np.int64, DEEPEST + 2),
        lines=(MOVE, (DEEPEST + 2, DEEPEST + 1)),  # The best play from each position.
    )
    return Stack(stack_of(game.start(), DEEPEST + 1), info, StopFlag().cell, evaluator)


def set_root(stack: Stack, state: State, moves: list[int]) -> None:
    """Put a position at ply 0, with its moves in the order in which they are to be tried."""
    stack.states[0] = state
    stack.info.moves[0, : len(moves)] = moves
    stack.info.root_count = len(moves)


@kernel
def list_moves(game: Rules, stack: Stack, ply: int) -> int:
    """Put the moves at this ply into `info.moves`, unless it is the root's, and count them."""
    if ply == 0:
        return int(stack.info.root_count)
    return game.moves(stack.states[unsigned(ply)], stack.info.moves[unsigned(ply)])


@kernel
def make_move(game: Rules, stack: Stack, ply: int, move: int) -> None:
    """Put the position after this move at the next ply."""
    child = stack.states[unsigned(ply + 1)]
    game.copy(child, stack.states[unsigned(ply)])
    game.play(child, move)
    stack.info.line_lengths[unsigned(ply + 1)] = 0
    stack.info.deepest = max(stack.info.deepest, ply + 1)


@kernel
def count_node(stack: Stack) -> bool:
    """Count one more node, or else abort the search and return False."""
    info = stack.info
    if info.nodes >= info.budget or stopped(stack.stop):
        info.aborted = True
        return False
    info.nodes += 1
    return True


@kernel
def final_score(game: Rules, state: State, ply: int) -> int:
    """Return side 0's score in a finished game."""
    return int(game.result(state)) * (WIN_SCORE - ply)


@kernel
def horizon_score(game: Rules, stack: Stack, ply: int) -> int:
    """Return side 0's score at this ply, without looking any further."""
    state = stack.states[unsigned(ply)]
    if game.is_over(state):
        return final_score(game, state, ply)
    stack.info.estimates += 1
    points = int(stack.evaluator.evaluate(game, state))
    return max(-LARGEST_EVALUATION, min(LARGEST_EVALUATION, points))


@kernel
def set_best_line(stack: Stack, ply: int, move: int) -> None:
    """Note this move, and then the line that its search has left, as the best play from here."""
    lines, lengths = stack.info.lines, stack.info.line_lengths
    lines[ply, 0] = move
    copy_items(lines[ply, 1:], lines[ply + 1], lengths[ply + 1])
    lengths[ply] = lengths[ply + 1] + 1


@kernel
def set_root_score(stack: Stack, index: int, score: int, estimates_before: int) -> None:
    """Note the score of the root's move at this index, and whether it is proven."""
    stack.info.root_scores[index] = score
    stack.info.root_proven[index] = stack.info.estimates == estimates_before
