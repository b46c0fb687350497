"""The kernel of `alphabeta`: principal variation search (PVS).

Moves are ordered by the transposition table, a killer move and the history heuristic. With `prune`
it adds late move reductions, and extends positions that the game calls unsettled. With a network
too, it searches only the main line, and leaves all else to `scout`.
"""

from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import kernel, mix, unsigned
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.heuristics import (
    Search,
    is_table_cutoff,
    late_move_reduction,
    next_move,
    update_history,
)
from spielbaum.searches.minimax.scout import scout_beside_the_main_line
from spielbaum.searches.minimax.stack import (
    INFINITY,
    count_node,
    final_score,
    horizon_score,
    list_moves,
    set_root_score,
    sign_of,
    step,
    update_pv,
)
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST
from spielbaum.searches.player import DEEPEST


@kernel
def alphabeta(
    game: TwoPlayerRules, search: Search, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """The score for the side to move. Outside the window it is only a bound."""
    stack, info, heuristics = search.stack, search.stack.info, search.heuristics
    state = stack.states[unsigned(ply)]
    sign = sign_of(game, state)
    if ply == DEEPEST or (depth == 0 and not (heuristics.prune and game.is_unsettled(state))):
        return sign * horizon_score(game, stack, ply)
    is_guided = heuristics.prune and stack.accumulator is not None
    if is_guided and beta - alpha == 1:
        return scout_beside_the_main_line(game, search, stack.accumulator, ply, depth, beta)
    key = mix(game.search_key(state))
    entry = table.probe(search.table, key)
    if beta - alpha == 1 and is_table_cutoff(search, entry, ply, depth, beta):
        info.estimates += not table.is_exact(entry)
        return table.score_of(entry, ply)
    count = list_moves(game, stack, ply)
    if count == 0:
        return sign * final_score(game, state, ply)
    best, best_move, bound = -INFINITY, table.move_of(entry), AT_MOST
    estimates = int(info.estimates)
    table_move = int(info.moves[0, 0]) if ply == 0 else table.move_of(entry)
    for index in range(count):
        if not count_node(stack):
            return 0
        move, before = next_move(search, ply, sign, table_move, index, count), int(info.estimates)
        step(game, stack, ply, move)
        flip = sign * sign_of(game, stack.states[unsigned(ply + 1)])  # 1 if it moves again.
        # A later move is first tried cheaply, and in full only if it seems to be the best.
        wide = index == 0 or (ply == 0 and heuristics.thorough)
        low = -INFINITY if ply == 0 and heuristics.thorough else alpha
        high = beta if wide else alpha + 1
        tried_depth = full = max(depth - 1, 0)
        if heuristics.prune and not (wide or is_guided):
            tried_depth -= late_move_reduction(ply, depth, index)
        while True:
            floor, ceiling = min(flip * low, flip * high), max(flip * low, flip * high)
            score = flip * alphabeta(game, search, ply + 1, tried_depth, floor, ceiling)
            if info.aborted:
                return 0
            if score <= alpha or (tried_depth == full and (high == beta or score >= beta)):
                break
            high, tried_depth, info.estimates = beta if tried_depth == full else high, full, before
        if ply == 0 and (wide or score > alpha):
            set_root_score(stack, index, score, before)
        if score > best and (score > alpha or index == 0):
            update_pv(stack, ply, move)
        best = max(best, score)
        if score >= beta:
            best_move, bound = move, AT_LEAST
            info.estimates += estimates - before  # The other moves no longer matter.
            update_history(heuristics, ply, sign, move, depth)
            break
        if score > alpha:
            alpha, best_move, bound = score, move, AT_LEAST | AT_MOST
    exact = info.estimates == estimates
    entry = table.pack(best_move, best, ply, depth, bound, exact, heuristics.age)
    table.store(search.table, key, entry)
    return best
