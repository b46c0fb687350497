"""Null-window search under a network's guidance: is the score at least beta?

The network evaluates the position after each move, and that guess decides how the move is searched.
Moves are tried from the best guess down. One whose guess falls short of beta is reduced, by how far
it does and by how late it comes, and is searched again in full if it surprises. Near the horizon a
guess that is far from beta is simply believed, which is futility pruning from one side and reverse
futility pruning from the other.

Depths here are fractions of a move. All the constants were tuned by games, with SPSA.
"""

import numpy as np

from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import kernel, mix, unsigned
from spielbaum.nnue.accumulator import Accumulator
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.heuristics import Search, is_table_cutoff
from spielbaum.searches.minimax.stack import (
    INFINITY,
    LARGEST_EVALUATION,
    NETWORK_LEAD,
    Stack,
    count_node,
    horizon_score,
    sign_of,
    step,
)
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST
from spielbaum.searches.player import DEEPEST

_MOVE, _MOVE_OF_THE_MAIN_LINE = 3, 6  # The depth that a move takes, and that an iteration adds.
_LATENESS = np.rint(3.7 * np.log2(np.arange(1, 65))).astype(np.int16)  # By a move's place.
# For a guess that is a whole lead from beta:
_REDUCTION, _FIRST_REDUCTION = 66, 50
_BELIEVED_ABOVE, _BELIEVED_BELOW = 24, 36  # Up to this depth.


@kernel
def scout_beside_the_main_line(
    game: TwoPlayerRules,
    search: Search,
    accumulator: Accumulator | None,
    ply: int,
    moves_left: int,
    beta: int,
) -> int:
    """Without a network this is never called, and so none of it is compiled."""
    if accumulator is None:
        return 0
    stack, estimates = search.stack, int(search.stack.info.estimates)
    state = stack.states[unsigned(ply)]
    guess = sign_of(game, state) * horizon_score(game, stack, ply)
    if game.is_over(state):
        return guess
    gap = min(max(guess - beta, 0), NETWORK_LEAD)
    depth = moves_left * _MOVE_OF_THE_MAIN_LINE - _MOVE - gap * _FIRST_REDUCTION // NETWORK_LEAD
    if _is_believed(game, stack, ply, depth, gap * _BELIEVED_BELOW):
        return guess
    stack.info.estimates = estimates
    return scout(game, search, ply, depth, beta)


@kernel
def scout(game: TwoPlayerRules, search: Search, ply: int, depth: int, beta: int) -> int:
    """A bound on the score for the side to move, in a game that is not over."""
    stack, info = search.stack, search.stack.info
    state, child = stack.states[unsigned(ply)], stack.states[unsigned(ply + 1)]
    sign, key = sign_of(game, state), mix(game.search_key(state))
    entry = table.probe(search.table, key)
    if is_table_cutoff(search, entry, ply, depth, beta):
        info.estimates += not table.is_exact(entry)
        return table.score_of(entry, ply)
    count = game.moves(state, info.moves[unsigned(ply)])
    best, best_move, estimates = -INFINITY, table.move_of(entry), int(info.estimates)
    # A move that has cut off before is tried before the others are even evaluated.
    has_favourite = table.bound_of(entry) & AT_LEAST != 0 and _put_first(
        stack, ply, count, best_move
    )
    guessed = 0
    for index in range(count):
        before, is_favoured = int(info.estimates), index == 0 and has_favourite
        if index == guessed:
            guessed = _guess(game, stack, ply, index, 1 if is_favoured else count, depth, beta)
            if info.aborted:
                return 0
        move, guess = _next_move(stack, ply, index, guessed)
        gap, full = min(abs(guess - beta), NETWORK_LEAD), depth - _MOVE
        tried = full if guess >= beta or is_favoured else full - _reduction(index, gap)
        score, margin = guess, gap * (_BELIEVED_ABOVE if guess >= beta else _BELIEVED_BELOW)
        step(game, stack, ply, move)
        info.estimates = before
        if _is_believed(game, stack, ply + 1, tried, margin):
            info.estimates += not game.is_over(child)
        else:
            flip = sign * sign_of(game, child)
            while True:
                asked = beta if flip > 0 else 1 - beta
                score = flip * scout(game, search, ply + 1, tried, asked)
                if info.aborted:
                    return 0
                if score < beta or tried == full:
                    break
                tried, info.estimates = full, before
        best = max(best, score)
        if score >= beta:
            best_move = move
            info.estimates += estimates - before  # The other moves no longer matter.
            break
    bound, exact = AT_LEAST if best >= beta else AT_MOST, info.estimates == estimates
    depth = min(depth, table.DEEPEST_ENTRY)
    entry = table.pack(best_move, best, ply, depth, bound, exact, search.heuristics.age)
    table.store(search.table, key, entry)
    return best


@kernel
def _reduction(index: int, gap: int) -> int:
    return int(_LATENESS[min(index, len(_LATENESS) - 1)]) + gap * _REDUCTION // NETWORK_LEAD


@kernel
def _is_believed(game: TwoPlayerRules, stack: Stack, ply: int, depth: int, margin: int) -> bool:
    """Whether the guess stands for a search of this depth."""
    state = stack.states[unsigned(ply)]
    if ply == DEEPEST or game.is_over(state):
        return True
    return depth * NETWORK_LEAD <= margin


@kernel
def _guess(
    game: TwoPlayerRules, stack: Stack, ply: int, first: int, end: int, depth: int, beta: int
) -> int:
    """Evaluate these moves, or only up to one that will cut off unsearched. Return the end."""
    moves, guesses = stack.info.moves[unsigned(ply)], stack.info.guesses[unsigned(ply)]
    sign = sign_of(game, stack.states[unsigned(ply)])
    enough = min(beta + max(depth - _MOVE, 0) * NETWORK_LEAD // _BELIEVED_ABOVE, LARGEST_EVALUATION)
    for index in range(first, end):
        if not count_node(stack):
            break
        step(game, stack, ply, int(moves[unsigned(index)]))
        guess = guesses[unsigned(index)] = sign * horizon_score(game, stack, ply + 1)
        if guess >= enough:
            return index + 1
    return end


@kernel
def _next_move(stack: Stack, ply: int, index: int, end: int) -> tuple[int, int]:
    """Take the move with the best guess out of those that remain."""
    moves, guesses = stack.info.moves[unsigned(ply)], stack.info.guesses[unsigned(ply)]
    chosen = index
    for other in range(index + 1, end):
        chosen = other if guesses[unsigned(other)] > guesses[unsigned(chosen)] else chosen
    move, guess = int(moves[unsigned(chosen)]), int(guesses[unsigned(chosen)])
    moves[unsigned(chosen)], guesses[unsigned(chosen)] = moves[index], guesses[index]
    return move, guess


@kernel
def _put_first(stack: Stack, ply: int, count: int, move: int) -> bool:
    moves = stack.info.moves[unsigned(ply)]
    for index in range(count):
        if moves[index] == move:
            moves[0], moves[index] = move, moves[0]
            return True
    return False
