"""The path from the root that depth-limited searches work on, and how they score its end.

A score is an evaluation, or else WIN less the number of moves to the win, so that a quick win
beats a slow one.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import MOVE, Duel, State
from spielbaum.native import Array, Record, blank, copy_items, kernel, stack_of, stopped, unsigned
from spielbaum.networks.judge import lead_of
from spielbaum.searches.player import DEEPEST

WIN = 30_000
INFINITY = WIN + 1
LARGEST_EVALUATION = 20_000
NETWORK_LEAD = 2000  # The points for a lead of 1.
FULL, MATERIAL, BLIND = range(3)


class Stack(NamedTuple):
    """Index i of `states`, and of the rows in `notes`, is for the position after i moves."""

    states: Array
    notes: Record
    stop: Array
    judge: Record | None  # A network, in place of the game's own evaluation.


def new_stack(game: Duel, stop: Array, judge: Record | None) -> Stack:
    notes = blank(
        evaluation=np.int64,  # FULL, MATERIAL or BLIND.
        nodes=np.int64,
        budget=np.int64,
        longest=np.int64,  # Of all the lines that were tried.
        aborted=np.bool_,
        guesses=np.int64,  # While this count stands still, all scores come from finished games.
        root_count=np.int64,
        root_scores=(np.int64, game.max_moves),
        root_exact=(np.bool_, game.max_moves),
        moves=(MOVE, (DEEPEST + 1, game.max_moves)),
        lengths=(np.int64, DEEPEST + 2),
        lines=(MOVE, (DEEPEST + 2, DEEPEST + 1)),  # The best play from each position.
    )
    return Stack(stack_of(game.start(), DEEPEST + 1), notes, stop, judge)


@kernel
def sign_of(game: Duel, state: State) -> int:
    """What turns a score for side 0 into one for the side to move."""
    return -1 if game.to_move(state) else 1


@kernel
def list_moves(game: Duel, stack: Stack, ply: int) -> int:
    """The root's moves are there already, shuffled, so that ties fall by chance."""
    if ply == 0:
        return int(stack.notes.root_count)
    return game.moves(stack.states[unsigned(ply)], stack.notes.moves[unsigned(ply)])


@kernel
def step(game: Duel, stack: Stack, ply: int, move: int) -> None:
    child = stack.states[unsigned(ply + 1)]
    game.copy(child, stack.states[unsigned(ply)])
    game.play(child, move)
    stack.notes.lengths[unsigned(ply + 1)] = 0
    stack.notes.longest = max(stack.notes.longest, ply + 1)


@kernel
def count_node(stack: Stack) -> bool:
    """False if the search must be abandoned instead."""
    notes = stack.notes
    if notes.nodes >= notes.budget or stopped(stack.stop):
        notes.aborted = True
        return False
    notes.nodes += 1
    return True


@kernel
def final_score(game: Duel, state: State, ply: int) -> int:
    """For side 0."""
    return int(game.result(state)) * (WIN - ply)


@kernel
def horizon_score(game: Duel, stack: Stack, ply: int) -> int:
    """For side 0."""
    state, notes = stack.states[unsigned(ply)], stack.notes
    if game.is_over(state):
        return final_score(game, state, ply)
    notes.guesses += 1
    if notes.evaluation == BLIND:
        return 0
    points = _points(game, state, notes.evaluation, stack.judge)
    return max(-LARGEST_EVALUATION, min(LARGEST_EVALUATION, points))


@kernel
def _points(game: Duel, state: State, evaluation: int, judge: Record | None) -> int:
    """Only one of the branches is compiled, so a game needs features only for a network."""
    if judge is None:
        return int(game.evaluate(state)) if evaluation == FULL else int(game.material(state))
    return int(sign_of(game, state) * lead_of(game, judge, state) * NETWORK_LEAD)


@kernel
def note_best(stack: Stack, ply: int, move: int) -> None:
    """The best play from here is this move, and then the line that its search has left."""
    lines, lengths = stack.notes.lines, stack.notes.lengths
    lines[ply, 0], lengths[ply] = move, lengths[ply + 1] + 1
    copy_items(lines[ply, 1:], lines[ply + 1], lengths[ply + 1])


@kernel
def note_root(stack: Stack, index: int, score: int, guesses_before: int) -> None:
    stack.notes.root_scores[index] = score
    stack.notes.root_exact[index] = stack.notes.guesses == guesses_before
