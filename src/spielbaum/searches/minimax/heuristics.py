"""What `alphabeta` keeps beside its stack: the table, and what it has learnt about moves."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE
from spielbaum.native import Array, Record, blank, kernel, unsigned
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.stack import Stack
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST
from spielbaum.searches.player import DEEPEST

_HISTORY_SIZE = 8192
_MOST_SORTED = 16  # A later move seldom cuts off, so its place is not worth the scan.


class Search(NamedTuple):
    stack: Stack
    table: Array
    heuristics: Record


def new_heuristics() -> Record:
    return blank(
        prune=np.bool_,  # Allow what changes scores: reductions, extensions, deeper entries.
        thorough=np.bool_,  # Find every root move's score, not just that it is no better.
        age=np.int64,
        killers=(MOVE, DEEPEST + 1),  # The last move that cut off at each ply.
        history=(np.int64, (2, _HISTORY_SIZE)),  # How often each move has cut off.
    )


@kernel
def is_table_cutoff(search: Search, entry: int, ply: int, depth: int, beta: int) -> bool:
    """Whether an entry tells on which side of beta the score lies."""
    deep_enough = table.depth_of(entry) == depth or (
        search.heuristics.prune and (table.depth_of(entry) > depth or table.is_exact(entry))
    )
    needed = AT_LEAST if table.score_of(entry, ply) >= beta else AT_MOST
    return deep_enough and table.bound_of(entry) & needed != 0


@kernel
def next_move(search: Search, ply: int, sign: int, table_move: int, index: int, count: int) -> int:
    """Bring the most promising of the remaining moves forward."""
    moves = search.stack.info.moves[unsigned(ply)]
    history = search.heuristics.history[int(sign < 0)]
    if index < _MOST_SORTED:
        killer = int(search.heuristics.killers[unsigned(ply)]) if ply else NO_MOVE
        chosen, highest = index, -1
        for other in range(index, count):
            move = int(moves[unsigned(other)])
            priority = history[move & _HISTORY_SIZE - 1] | int(move == killer) << 60
            priority |= int(move == table_move) << 61
            if priority > highest:
                chosen, highest = other, priority
        moves[index], moves[chosen] = moves[chosen], moves[index]
    return int(moves[unsigned(index)])


@kernel
def late_move_reduction(ply: int, depth: int, index: int) -> int:
    """A move that comes late in the order is first tried less deeply, by a move of each side."""
    return 2 if ply > 0 and depth >= 3 and index >= 3 else 0


@kernel
def update_history(heuristics: Record, ply: int, sign: int, move: int, depth: int) -> None:
    heuristics.killers[unsigned(ply)] = move
    heuristics.history[int(sign < 0), move & _HISTORY_SIZE - 1] += depth * depth + 1
