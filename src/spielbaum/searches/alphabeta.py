"""The kernel of `alphabeta`: principal variation search with a table and learnt move ordering."""

from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import MOVE, NO_MOVE, Duel
from spielbaum.native import Array, Record, blank, kernel, mix, unsigned
from spielbaum.searches import table
from spielbaum.searches.player import DEEPEST
from spielbaum.searches.stack import (
    INFINITY,
    Stack,
    count_node,
    final_score,
    horizon_score,
    list_moves,
    note_best,
    note_root,
    sign_of,
    step,
)
from spielbaum.searches.table import AT_LEAST, AT_MOST

_HISTORY_SIZE = 8192
_MOST_SORTED = 16  # A later move seldom cuts off, so its place is not worth the scan.


class Search(NamedTuple):
    stack: Stack
    table: Array
    guide: Record


def new_guide() -> Record:
    return blank(
        prune=np.bool_,  # Allow what changes scores: reductions, extensions, deeper entries.
        thorough=np.bool_,  # Find every root move's score, not just that it is no better.
        age=np.int64,
        killers=(MOVE, DEEPEST + 1),  # The last move that cut off at each ply.
        history=(np.int64, (2, _HISTORY_SIZE)),  # How often each move has cut off.
    )


@kernel
def alphabeta(game: Duel, search: Search, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score for the side to move. Outside the window it is only a bound."""
    stack, notes, guide = search.stack, search.stack.notes, search.guide
    state = stack.states[unsigned(ply)]
    sign = sign_of(game, state)
    if ply == DEEPEST or (depth == 0 and not (guide.prune and game.is_unsettled(state))):
        return sign * horizon_score(game, stack, ply)
    key = mix(game.search_key(state))
    entry = table.probe(search.table, key)
    if beta - alpha == 1 and settles(search, entry, ply, depth, beta):
        notes.guesses += not table.is_exact(entry)
        return table.score_of(entry, ply)
    count = list_moves(game, stack, ply)
    if count == 0:
        return sign * final_score(game, state, ply)
    best, best_move, bound, guesses = -INFINITY, table.move_of(entry), AT_MOST, int(notes.guesses)
    hint = int(notes.moves[0, 0]) if ply == 0 else table.move_of(entry)
    for index in range(count):
        if not count_node(stack):
            return 0
        move, before = next_move(search, ply, sign, hint, index, count), int(notes.guesses)
        step(game, stack, ply, move)
        flip = sign * sign_of(game, stack.states[unsigned(ply + 1)])  # 1 if it moves again.
        # A later move is first tried cheaply, and in full only if it seems to be the best.
        wide = index == 0 or (ply == 0 and guide.thorough)
        low, high = -INFINITY if ply == 0 and guide.thorough else alpha, beta if wide else alpha + 1
        full = max(depth - 1, 0)
        reach = full if wide or not guide.prune else full - reduction(ply, depth, index)
        while True:
            floor, ceiling = min(flip * low, flip * high), max(flip * low, flip * high)
            score = flip * alphabeta(game, search, ply + 1, reach, floor, ceiling)
            if notes.aborted:
                return 0
            if score <= alpha or (reach == full and (high == beta or score >= beta)):
                break
            high, reach, notes.guesses = beta if reach == full else high, full, before
        if ply == 0 and (wide or score > alpha):
            note_root(stack, index, score, before)
        if score > best and (score > alpha or index == 0):
            note_best(stack, ply, move)
        best = max(best, score)
        if score >= beta:
            best_move, bound = move, AT_LEAST
            notes.guesses = guesses + notes.guesses - before  # The other moves no longer matter.
            reward(guide, ply, sign, move, depth)
            break
        if score > alpha:
            alpha, best_move, bound = score, move, AT_LEAST | AT_MOST
    exact = notes.guesses == guesses
    table.store(search.table, key, table.pack(best_move, best, ply, depth, bound, exact, guide.age))
    return best


@kernel
def settles(search: Search, entry: int, ply: int, depth: int, beta: int) -> bool:
    """Whether an entry tells on which side of beta the score lies."""
    deep_enough = table.depth_of(entry) == depth or (
        search.guide.prune and (table.depth_of(entry) > depth or table.is_exact(entry))
    )
    needed = AT_LEAST if table.score_of(entry, ply) >= beta else AT_MOST
    return deep_enough and table.bound_of(entry) & needed != 0


@kernel
def next_move(search: Search, ply: int, sign: int, hint: int, index: int, count: int) -> int:
    """Bring the most promising of the remaining moves forward."""
    moves, history = search.stack.notes.moves[unsigned(ply)], search.guide.history[int(sign < 0)]
    if index < _MOST_SORTED:
        killer = int(search.guide.killers[unsigned(ply)]) if ply else NO_MOVE
        chosen, highest = index, -1
        for other in range(index, count):
            move = int(moves[unsigned(other)])
            promise = history[move & _HISTORY_SIZE - 1] | int(move == killer) << 60
            promise |= int(move == hint) << 61
            if promise > highest:
                chosen, highest = other, promise
        moves[index], moves[chosen] = moves[chosen], moves[index]
    return int(moves[unsigned(index)])


@kernel
def reduction(ply: int, depth: int, index: int) -> int:
    """A move that comes late in the order is first tried less deeply, by a move of each side."""
    return 2 if ply > 0 and depth >= 3 and index >= 3 else 0


@kernel
def reward(guide: Record, ply: int, sign: int, move: int, depth: int) -> None:
    guide.killers[unsigned(ply)] = move
    guide.history[int(sign < 0), move & _HISTORY_SIZE - 1] += depth * depth + 1
