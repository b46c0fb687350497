"""The kernel of `alphabeta`, which is principal variation search (PVS).

`stack` explains plies, scores and the count of estimates. The *window* from alpha to beta holds the
scores that matter: the side to move is sure of alpha already, and its opponent of beta. A *null
window* has no score inside, so it only asks whether the score reaches beta, which is much cheaper.

Scores here are for the side to move (negamax). A side may move twice in a row, so a child's score
and window are multiplied by `child_sign`, which is 1 if the same side moves again and otherwise -1.
"""

from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import sign_of
from spielbaum.native import kernel, mix, unsigned
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.heuristics import (
    Search,
    is_table_cutoff,
    late_move_reduction,
    next_move,
    note_cutoff,
)
from spielbaum.searches.minimax.scout import enter_scout
from spielbaum.searches.minimax.stack import (
    INFINITY,
    count_node,
    final_score,
    horizon_score,
    list_moves,
    make_move,
    set_best_line,
    set_root_score,
)
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST, EXACTLY
from spielbaum.searches.player import DEEPEST


@kernel
def alphabeta(game: Rules, search: Search, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Return the score for the side to move at this ply, looking `depth` moves further.

    Outside the window it is only a bound. It means nothing if the search was aborted.
    """
    stack = search.stack
    info = stack.info
    heuristics = search.heuristics
    state = stack.states[unsigned(ply)]
    sign = sign_of(game, state)
    is_null_window = beta - alpha == 1

    # Step 1. Evaluate at the horizon, unless the next move would upset that (quiescence).
    if ply == DEEPEST or (depth == 0 and not (heuristics.prune and game.is_unsettled(state))):
        return sign * horizon_score(game, stack, ply)

    # Step 2. Leave null windows to `scout`, if the evaluator is good enough to guide it.
    is_guided = heuristics.prune and search.scouting is not None
    if is_guided and is_null_window:
        return enter_scout(game, search, search.scouting, ply, depth, beta)

    # Step 3. Probe the transposition table. It has no lines, so it answers only null windows.
    key = mix(game.search_key(state))
    entry = table.probe(search.table, key)
    if is_null_window and is_table_cutoff(search, entry, ply, depth, beta):
        info.estimates += not table.is_proven(entry)
        return table.score_of(entry, ply)

    # Step 4. List the moves. With none, the game is over.
    count = list_moves(game, stack, ply)
    if count == 0:
        return sign * final_score(game, state, ply)

    best_score = -INFINITY
    best_move = table.move_of(entry)
    bound = AT_MOST  # What `best_score` tells of the true score.
    estimates_on_entry = int(info.estimates)
    # The root's moves come with the best one first. Elsewhere the table's move is tried first.
    first_move = int(info.moves[0, 0]) if ply == 0 else table.move_of(entry)
    scores_every_move = ply == 0 and heuristics.thorough
    for index in range(count):
        # Step 5. Make the most promising of the remaining moves, since an early cutoff saves most.
        if not count_node(stack):
            return 0
        move = next_move(search, ply, sign, first_move, index, count)
        estimates_before_move = int(info.estimates)
        make_move(game, stack, ply, move)
        child_sign = sign * sign_of(game, stack.states[unsigned(ply + 1)])

        # Step 6. Choose its window and depth. The first move is expected to be the best, so a later
        # one need only be shown to be no better: in a null window, and perhaps less deeply.
        has_full_window = index == 0 or scores_every_move
        low = -INFINITY if scores_every_move else alpha
        high = beta if has_full_window else alpha + 1
        tried_depth = full_depth = max(depth - 1, 0)
        if heuristics.prune and not (has_full_window or is_guided):
            tried_depth -= late_move_reduction(ply, depth, index)

        # Step 7. Search it, and again with more care for as long as it seems to be better.
        while True:
            child_alpha = min(child_sign * low, child_sign * high)
            child_beta = max(child_sign * low, child_sign * high)
            score = alphabeta(game, search, ply + 1, tried_depth, child_alpha, child_beta)
            score *= child_sign
            if info.aborted:
                return 0
            if score <= alpha:
                break
            if tried_depth < full_depth:
                tried_depth = full_depth  # The reduced search failed high: try it at full depth.
            elif high != beta and score < beta:
                high = beta  # The null window failed high: open it.
            else:
                break
            info.estimates = estimates_before_move  # That search is not relied on.

        # Step 8. Keep the score and the line, where they are more than a bound from a null window.
        if ply == 0 and (has_full_window or score > alpha):
            set_root_score(stack, index, score, estimates_before_move)
        if score > best_score and (score > alpha or index == 0):
            set_best_line(stack, ply, move)
        best_score = max(best_score, score)

        # Step 9. Cut off at beta, since the opponent would avoid this position. Else raise alpha.
        if score >= beta:
            best_move = move
            bound = AT_LEAST
            # A cutoff rests on this move alone, so the earlier moves' estimates do not count.
            info.estimates -= estimates_before_move - estimates_on_entry
            note_cutoff(heuristics, ply, sign, move, depth)
            break
        if score > alpha:
            alpha = score
            best_move = move
            bound = EXACTLY

    # Step 10. Store the result, for other ways to this position and for the next iteration.
    is_proven = info.estimates == estimates_on_entry
    entry = table.pack(best_move, best_score, ply, depth, bound, is_proven, heuristics.age)
    table.store(search.table, key, entry)
    return best_score
