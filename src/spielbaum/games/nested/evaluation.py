"""The evaluation of nested tic-tac-toe: each side's chance of every board, from the leaves up."""

from typing import Any

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.nested.tables import FLAT_ROWS, TERNARY
from spielbaum.native import Array, kernel, popcount, scratch, unsigned

DECISIVE_LEAD = 4000
_POINTS = 5000  # For a sure win of the top board.
_FREE_CHOICE = 0.08
_DRAWISH = 0.3  # A board on which both sides' prospects are below this will mostly be drawn.
_TIEBREAK = 0.1
_BY_MARKS = 0.02, 0.08, 0.4, 1e6  # What a solid leaf's row is worth, if the foe has no mark in it.


@kernel
def evaluate(game: Any, state: State) -> int:
    first, second = scratch(game.boards, np.float32), scratch(game.boards, np.float32)
    for board in range(game.first_leaf, game.boards):
        own, foe = int(state.marks[0, board]), int(state.marks[1, board])
        first[board], second[board] = _leaf_chances(game, own, foe)
    for board in range(game.first_leaf - 1, -1, -1):
        first[board], second[board] = _shares(
            _prospects(game, state, first, 0, board), _prospects(game, state, second, 1, board)
        )
    lead = float(first[0] - second[0])
    if game.boards_break_ties:
        for board in range(1, game.parts + 1):
            lead += _TIEBREAK * (first[board] - second[board])
    if not state.free[unsigned(state.target)]:
        lead += _FREE_CHOICE * (1 - 2 * int(state.side)) * 9 / max(game.leaves, 9)
    return int(_POINTS * lead)


@kernel
def _leaf_chances(game: Any, own: int, foe: int) -> tuple[float, float]:
    if game.dims == 2:
        mine, theirs = int(TERNARY[unsigned(own)]), int(TERNARY[unsigned(foe)])
        chances = game.winning_chances
        as_we_see_it, as_they_see_it = mine + 2 * theirs, theirs + 2 * mine
        return float(chances[unsigned(as_we_see_it)]), float(chances[unsigned(as_they_see_it)])
    first = second = 0.0
    for row in game.row_sets:
        first += 0.0 if foe & row else _BY_MARKS[popcount(own & row)]
        second += 0.0 if own & row else _BY_MARKS[popcount(foe & row)]
    return _shares(first, second)


@kernel
def _prospects(game: Any, state: State, chances: Array, side: int, board: int) -> float:
    """Return how many rows of an upper board a side may expect to complete."""
    if game.has_row(int(state.marks[side, board])):
        return _BY_MARKS[3]
    rows = game.rows
    base = game.parts * board + 1
    total = 0.0
    for row in range(len(rows)):
        one, two, three = base + rows[row, 0], base + rows[row, 1], base + rows[row, 2]
        total += chances[unsigned(one)] * chances[unsigned(two)] * chances[unsigned(three)]
    return total


@kernel
def _shares(first: float, second: float) -> tuple[float, float]:
    """Turn the two sides' prospects on a board into their chances to win it."""
    whole = first + second + _DRAWISH
    return first / whole, second / whole


@kernel
def boards_won(game: Any, state: State) -> int:
    lead = 0
    for board in range(game.first_leaf):
        worth = 1000 if board == 0 else 100
        lead += worth * (popcount(state.marks[0, board]) - popcount(state.marks[1, board]))
    return lead


@kernel
def hope(game: Any, state: State, side: int) -> float:
    """Return how many rows a side would complete in Meta tic-tac-toe if cells fell at random."""
    chances = scratch(9, np.float32)
    winnable = 0
    for leaf in range(9):
        own, foe = int(state.marks[side, leaf + 1]), int(state.marks[1 - side, leaf + 1])
        chances[leaf] = _leaf_chances(game, own, foe)[0]
        winnable += chances[leaf] > 0
    total = 0.0
    for one, two, three in FLAT_ROWS:
        total += chances[one] * chances[two] * chances[three]
    if game.boards_break_ties and winnable > popcount(state.marks[1 - side, 0]):
        total += _TIEBREAK
    return total
