"""The kernel of `alphabeta` in a game with chance: expectiminimax with Star1 (Ballard, 1983).

Scores must be fit to average, so here they are values times `CERTAIN_SCORE`, for side 0, and tell
no distances. A move of chance counts towards the depth like any other.
"""

import math

from spielbaum.core.protocol import CHANCE, Rules
from spielbaum.evaluate.evaluator import sign_of, value_of
from spielbaum.native import kernel, mix, unsigned
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.heuristics import Search, next_move, note_cutoff
from spielbaum.searches.minimax.stack import (
    INFINITY,
    LARGEST_EVALUATION,
    Stack,
    count_node,
    list_moves,
    make_move,
    set_best_line,
    set_root_score,
)
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST, EXACTLY

CERTAIN_SCORE = LARGEST_EVALUATION


@kernel
def expectiminimax(game: Rules, search: Search, ply: int, depth: int, low: int, high: int) -> int:
    """Return side 0's expected score, `depth` moves on. From `low` down or `high` up, a bound."""
    stack = search.stack
    info = stack.info
    state = stack.states[unsigned(ply)]

    # Step 1. Evaluate at the horizon.
    if depth == 0:
        return _horizon_score(game, stack, ply)

    # Step 2. Probe the transposition table. Dice lead to the same position in many ways.
    key = mix(game.search_key(state))
    entry = table.probe(search.table, key)
    if ply > 0 and _settles(entry, depth, low, high):
        info.estimates += not table.is_proven(entry)
        return table.score_of(entry, ply)

    count = list_moves(game, stack, ply)
    if count == 0:
        return int(game.result(state)) * CERTAIN_SCORE

    estimates_on_entry = int(info.estimates)
    best_move = table.move_of(entry)
    if game.to_move(state) == CHANCE:
        # Step 3. Average over the outcomes. Each gets the window outside which the mean would miss
        # its own, even if all later outcomes were certain wins or certain losses (Star1).
        all_odds = 0.0
        for index in range(count):
            all_odds += game.odds(state, int(info.moves[ply, index]))
        mean = 0.0
        left = 1.0  # The probability of the outcomes that are not searched yet.
        for index in range(count):
            if not count_node(stack):
                return 0
            move = int(info.moves[ply, index])
            share = game.odds(state, move) / all_odds
            left -= share
            doubt = left * CERTAIN_SCORE
            child_low = math.floor(max((low - mean - doubt) / share, -INFINITY))
            child_high = math.ceil(min((high - mean + doubt) / share, INFINITY))
            make_move(game, stack, ply, move)
            score = expectiminimax(game, search, ply + 1, depth - 1, child_low, child_high)
            mean += share * score
            if score <= child_low or score >= child_high:
                mean += doubt if score <= child_low else -doubt
                break
        result = math.floor(mean + 0.5)
    else:
        # Step 4. Choose the best move, as alpha-beta does. Here scores are for the mover.
        sign = sign_of(game, state)
        alpha = low if sign > 0 else -high
        beta = high if sign > 0 else -low
        first_move = int(info.moves[0, 0]) if ply == 0 else best_move
        best = -INFINITY
        for index in range(count):
            if not count_node(stack):
                return 0
            move = next_move(search, ply, sign, first_move, index, count)
            estimates_before_move = int(info.estimates)
            make_move(game, stack, ply, move)
            floor = -INFINITY if ply == 0 and search.heuristics.thorough else max(alpha, best)
            child_low = floor if sign > 0 else -beta
            child_high = beta if sign > 0 else -floor
            score = sign * expectiminimax(game, search, ply + 1, depth - 1, child_low, child_high)
            if info.aborted:
                return 0
            if ply == 0 and score > floor:
                set_root_score(stack, index, score, estimates_before_move)
            if score > best:
                best = score
                best_move = move
                set_best_line(stack, ply, move)
            if score >= beta:
                note_cutoff(search.heuristics, ply, sign, move, depth)
                break
        result = sign * best

    # Step 5. Store the result.
    if not info.aborted:
        bound = AT_MOST if result <= low else AT_LEAST if result >= high else EXACTLY
        is_proven = info.estimates == estimates_on_entry
        entry = table.pack(best_move, result, ply, depth, bound, is_proven, search.heuristics.age)
        table.store(search.table, key, entry)
    return result


@kernel
def _horizon_score(game: Rules, stack: Stack, ply: int) -> int:
    state = stack.states[unsigned(ply)]
    if game.is_over(state):
        return int(game.result(state)) * CERTAIN_SCORE
    stack.info.estimates += 1
    return int(0.999 * CERTAIN_SCORE * value_of(game, stack.evaluator, state))


@kernel
def _settles(entry: int, depth: int, low: int, high: int) -> bool:
    """Return whether an entry is deep enough, and tells all that this window asks."""
    score = table.score_of(entry, 0)
    needed = AT_MOST if score <= low else AT_LEAST if score >= high else EXACTLY
    is_deep_enough = table.depth_of(entry) == depth or table.is_proven(entry)
    return is_deep_enough and table.bound_of(entry) & needed == needed
