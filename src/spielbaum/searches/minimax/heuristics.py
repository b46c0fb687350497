"""What `alphabeta` keeps beside its stack, and how that orders and shortens its search."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, Rules
from spielbaum.native import Array, Record, blank, kernel, unsigned
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.stack import Stack
from spielbaum.searches.minimax.transposition_table import AT_LEAST, AT_MOST
from spielbaum.searches.player import DEEPEST

_HISTORY_SIZE = 8192  # Moves whose numbers are equal modulo this share their history.
_MOST_SORTED = 16  # Only so many moves are put in order, since a later one seldom cuts off.


class Search(NamedTuple):
    """All that one thread of `alphabeta` works on. Only the transposition table is shared."""

    stack: Stack
    table: Array
    heuristics: Record
    scouting: Record | None = None
    """The buffers of `scout`. Without them that search is neither used nor compiled."""


def new_heuristics() -> Record:
    return blank(
        prune=np.bool_,  # Allow what changes scores: reductions, extensions, deeper entries.
        thorough=np.bool_,  # Find every root move's score, not just that it is no better.
        age=np.int64,  # It tells this search's entries in the table from older ones.
        killers=(MOVE, DEEPEST + 1),  # The last move that cut off at each ply.
        history=(np.int64, (2, _HISTORY_SIZE)),  # How often each side's moves have cut off.
    )


def new_scouting(game: Rules) -> Record:
    """Return room for `scout`'s guess at each move of each ply."""
    return blank(guesses=(np.int32, (DEEPEST + 1, game.max_moves)))


@kernel
def is_table_cutoff(search: Search, entry: int, ply: int, depth: int, beta: int) -> bool:
    """Return whether an entry is deep enough, and tells on which side of beta the score lies."""
    is_deep_enough = table.depth_of(entry) == depth or (
        search.heuristics.prune and (table.depth_of(entry) > depth or table.is_proven(entry))
    )
    needed = AT_LEAST if table.score_of(entry, ply) >= beta else AT_MOST
    return is_deep_enough and table.bound_of(entry) & needed != 0


@kernel
def next_move(search: Search, ply: int, sign: int, first_move: int, index: int, count: int) -> int:
    """Bring the most promising of the remaining moves to `index`, and return it.

    That is `first_move`, then this ply's killer move, and then the others by their history. The
    `sign` is 1 if side 0 is to move, and otherwise -1.
    """
    moves = search.stack.info.moves[unsigned(ply)]
    history = search.heuristics.history[int(sign < 0)]
    if index < _MOST_SORTED:
        killer = int(search.heuristics.killers[unsigned(ply)]) if ply else NO_MOVE
        chosen = index
        highest = -1
        for other in range(index, count):
            move = int(moves[unsigned(other)])
            priority = history[move & _HISTORY_SIZE - 1] | int(move == killer) << 60
            priority |= int(move == first_move) << 61
            if priority > highest:
                chosen = other
                highest = priority
        moves[index], moves[chosen] = moves[chosen], moves[index]
    return int(moves[unsigned(index)])


@kernel
def late_move_reduction(ply: int, depth: int, index: int) -> int:
    """Return how much less deeply a move is first tried: a late one by a move of each side."""
    return 2 if ply > 0 and depth >= 3 and index >= 3 else 0


@kernel
def note_cutoff(heuristics: Record, ply: int, sign: int, move: int, depth: int) -> None:
    """Remember a move that has cut off, so that it is tried early in other positions."""
    heuristics.killers[unsigned(ply)] = move
    heuristics.history[int(sign < 0), move & _HISTORY_SIZE - 1] += depth * depth + 1
