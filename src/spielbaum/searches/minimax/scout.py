"""A null-window search under a network's guidance, which asks whether the score reaches beta.

The position after each move is evaluated, and that *guess* decides how the move is searched. Its
*gap* is its distance from beta, up to a lead of 1. Depths here count in thirds of a move. All
the constants were tuned by games, with SPSA.
"""

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import sign_of
from spielbaum.evaluate.networks import NETWORK_LEAD
from spielbaum.native import Record, kernel, mix, unsigned
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.heuristics import Search, is_table_cutoff
from spielbaum.searches.minimax.stack import (
    INFINITY,
    LARGEST_EVALUATION,
    Stack,
    count_node,
    horizon_score,
    make_move,
)
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST
from spielbaum.searches.player import DEEPEST

_DEPTH_PER_MOVE = 3
_DEPTH_PER_ITERATION = 6  # What one move of `alphabeta`'s depth is worth here.
# A move is reduced by this for its place in the order in which the moves are tried.
_REDUCTION_BY_PLACE = np.rint(3.7 * np.log2(np.arange(1, 65))).astype(np.int16)
# These four are depths for the widest gap. For a narrower one they shrink in proportion.
_REDUCTION_BY_GAP = 66
_REDUCTION_ON_ENTRY = 50  # `enter_scout` reduces by this.
_BELIEVED_ABOVE = 24  # A guess above beta stands for a search up to this depth,
_BELIEVED_BELOW = 36  # and one below beta up to this.


@kernel
def enter_scout(
    game: Rules,
    search: Search,
    scouting: Record | None,
    ply: int,
    moves_left: int,
    beta: int,
) -> int:
    """Answer a null window of `alphabeta`, as if `scout` had made the move that led here."""
    if scouting is None:  # The compiler leaves out all that follows if an argument is None.
        return 0
    stack = search.stack
    state = stack.states[unsigned(ply)]
    estimates_on_entry = int(stack.info.estimates)
    guess = sign_of(game, state) * horizon_score(game, stack, ply)
    if game.is_over(state):
        return guess
    # What is above beta here is below it for the side that made the move.
    gap = min(max(guess - beta, 0), NETWORK_LEAD)
    reduction = gap * _REDUCTION_ON_ENTRY // NETWORK_LEAD
    depth = moves_left * _DEPTH_PER_ITERATION - _DEPTH_PER_MOVE - reduction
    if _is_believed(game, stack, ply, depth, gap * _BELIEVED_BELOW):
        return guess
    stack.info.estimates = estimates_on_entry
    return scout(game, search, ply, depth, beta)


@kernel
def scout(game: Rules, search: Search, ply: int, depth: int, beta: int) -> int:
    """Return a bound on the score for the side to move, in a game that is not over."""
    stack = search.stack
    info = stack.info
    state = stack.states[unsigned(ply)]
    child = stack.states[unsigned(ply + 1)]
    sign = sign_of(game, state)

    # Step 1. Probe the transposition table.
    key = mix(game.search_key(state))
    entry = table.probe(search.table, key)
    if is_table_cutoff(search, entry, ply, depth, beta):
        info.estimates += not table.is_proven(entry)
        return table.score_of(entry, ply)

    # Step 2. List the moves. One that has cut off before is tried before the others are guessed.
    count = game.moves(state, info.moves[unsigned(ply)])
    best_move = table.move_of(entry)
    has_cut_off = table.bound_of(entry) & AT_LEAST != 0
    has_table_move = has_cut_off and _put_first(stack, ply, count, best_move)

    best_score = -INFINITY
    estimates_on_entry = int(info.estimates)
    guessed = 0  # The number of moves that have a guess.
    for index in range(count):
        # Step 3. Take the move with the best guess, after guessing more if none is left.
        estimates_before_move = int(info.estimates)
        is_table_move = index == 0 and has_table_move
        if index == guessed:
            guessed = _guess(game, search, ply, index, 1 if is_table_move else count, depth, beta)
            if info.aborted:
                return 0
        move, guess = _take_best_guess(search, ply, index, guessed)
        make_move(game, stack, ply, move)
        info.estimates = estimates_before_move  # A guess counts only once it is believed.

        # Step 4. Reduce a move that falls short of beta, by its gap and by how late it comes.
        gap = min(abs(guess - beta), NETWORK_LEAD)
        tried_depth = full_depth = depth - _DEPTH_PER_MOVE
        if guess < beta and not is_table_move:
            tried_depth -= _reduction(index, gap)

        # Step 5. Near the horizon, believe a guess that is far from beta (futility pruning).
        score = guess
        scaled_limit = gap * (_BELIEVED_ABOVE if guess >= beta else _BELIEVED_BELOW)
        if _is_believed(game, stack, ply + 1, tried_depth, scaled_limit):
            info.estimates += not game.is_over(child)
        else:
            # Step 6. Otherwise search it, and again at full depth if a reduced search surprises.
            child_sign = sign * sign_of(game, child)
            child_beta = beta if child_sign > 0 else 1 - beta  # The same null window, negated.
            while True:
                score = child_sign * scout(game, search, ply + 1, tried_depth, child_beta)
                if info.aborted:
                    return 0
                if score < beta or tried_depth == full_depth:
                    break
                tried_depth = full_depth
                info.estimates = estimates_before_move

        # Step 7. Cut off at beta.
        best_score = max(best_score, score)
        if score >= beta:
            best_move = move
            # A cutoff rests on this move alone, so the earlier moves' estimates do not count.
            info.estimates -= estimates_before_move - estimates_on_entry
            break

    # Step 8. Store the result.
    bound = AT_LEAST if best_score >= beta else AT_MOST
    is_proven = info.estimates == estimates_on_entry
    depth = min(depth, table.DEEPEST_ENTRY)
    entry = table.pack(best_move, best_score, ply, depth, bound, is_proven, search.heuristics.age)
    table.store(search.table, key, entry)
    return best_score


@kernel
def _reduction(index: int, gap: int) -> int:
    by_place = int(_REDUCTION_BY_PLACE[min(index, len(_REDUCTION_BY_PLACE) - 1)])
    return by_place + gap * _REDUCTION_BY_GAP // NETWORK_LEAD


@kernel
def _is_believed(game: Rules, stack: Stack, ply: int, depth: int, scaled_limit: int) -> bool:
    """Return whether the guess at this ply stands for a search of this depth.

    `scaled_limit` is the greatest depth that it stands for, times NETWORK_LEAD to spare a division.
    """
    if ply == DEEPEST or game.is_over(stack.states[unsigned(ply)]):
        return True
    return depth * NETWORK_LEAD <= scaled_limit


@kernel
def _guess(
    game: Rules, search: Search, ply: int, first: int, end: int, depth: int, beta: int
) -> int:
    """Guess the moves from `first` to `end`, or to one that will cut off. Return where it ended."""
    stack = search.stack
    moves = stack.info.moves[unsigned(ply)]
    guesses = search.scouting.guesses[unsigned(ply)]  # type: ignore[union-attr]
    sign = sign_of(game, stack.states[unsigned(ply)])
    believed_gap = max(depth - _DEPTH_PER_MOVE, 0) * NETWORK_LEAD // _BELIEVED_ABOVE
    cutting_guess = min(beta + believed_gap, LARGEST_EVALUATION)
    for index in range(first, end):
        if not count_node(stack):
            break
        make_move(game, stack, ply, int(moves[unsigned(index)]))
        guess = sign * horizon_score(game, stack, ply + 1)
        guesses[unsigned(index)] = guess
        if guess >= cutting_guess:
            return index + 1
    return end


@kernel
def _take_best_guess(search: Search, ply: int, index: int, end: int) -> tuple[int, int]:
    """Take the move with the best guess out of those from `index` to `end`, and return both."""
    moves = search.stack.info.moves[unsigned(ply)]
    guesses = search.scouting.guesses[unsigned(ply)]  # type: ignore[union-attr]
    chosen = index
    for other in range(index + 1, end):
        chosen = other if guesses[unsigned(other)] > guesses[unsigned(chosen)] else chosen
    move, guess = int(moves[unsigned(chosen)]), int(guesses[unsigned(chosen)])
    moves[unsigned(chosen)], guesses[unsigned(chosen)] = moves[index], guesses[index]
    return move, guess


@kernel
def _put_first(stack: Stack, ply: int, count: int, move: int) -> bool:
    """Bring a move to the front, and return whether it is among the legal ones."""
    moves = stack.info.moves[unsigned(ply)]
    for index in range(count):
        if moves[index] == move:
            moves[0], moves[index] = move, moves[0]
            return True
    return False
