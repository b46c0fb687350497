"""From the bits of solved slices to the way to a win.

The bits hold for a count of 0 quiet moves, and do not say how to leave a slice. A search among the
positions that they promise does: it finds the fewest moves until a capture or a step forward that
keeps the win. For a win of the foxes it needs the bits in which a draw is a success for the hens.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.games.foxhens.rules import FOXES, HENS, QUIET_MOVES, FoxHensRules, is_jump
from spielbaum.native import Array, blank, blanks, kernel, mix, scratch, unsigned
from spielbaum.searches.foxhens.packed import Packed, hens_succeed

NEVER = -1
_MEMO = blank(hens=np.int64, rest=np.int64, enough=np.int32, too_few=np.int32)
_MEMO_SIZE = 2**21
_LONGEST_TURN = 16  # Jumps, a fox that is put back, and a move of the hens.


class Search(NamedTuple):
    winner: int
    bits: Packed
    states: Array
    memo: Array
    """It remembers of a position which numbers of moves are enough, and which too few."""


def new_search(game: FoxHensRules, winner: int, bits: Packed) -> Search:
    states = blanks(game.start(), QUIET_MOVES + _LONGEST_TURN)
    return Search(winner, bits, states, blanks(_MEMO, _MEMO_SIZE))


@kernel
def moves_to_progress(game: FoxHensRules, search: Search, state: State) -> int:
    """Return how many moves of both sides the winner needs, or `NEVER` if he does not win."""
    game.copy(search.states[0], state)
    if is_promised(game, search, 0):
        for plies in range(QUIET_MOVES - int(state.quiet) + 1):
            if _forces_progress(game, search, 0, plies):
                return plies
    return NEVER


@kernel
def is_promised(game: FoxHensRules, search: Search, ply: int) -> bool:
    """Tell whether the bits give a position to the winner, whatever its count of quiet moves."""
    state = search.states[unsigned(ply)]
    if game.is_over(state):
        return _has_won(game, search, state)
    if state.side == FOXES and not state.jumper:
        succeeds = hens_succeed(game, search.bits, int(state.hens), int(state.foxes))
        return succeeds == (search.winner == HENS)
    is_winners_turn = bool(state.side == search.winner)
    moves = scratch(game.max_moves, MOVE)
    for index in range(game.moves(state, moves)):
        _make_move(game, search, ply, int(moves[index]))
        if is_promised(game, search, ply + 1) == is_winners_turn:
            return is_winners_turn
    return not is_winners_turn


@kernel
def _has_won(game: FoxHensRules, search: Search, finished: State) -> bool:
    return game.result(finished) == 1 - 2 * search.winner


@kernel
def _make_move(game: FoxHensRules, search: Search, ply: int, move: int) -> None:
    child = search.states[unsigned(ply + 1)]
    game.copy(child, search.states[unsigned(ply)])
    game.play(child, move)


@kernel
def _forces_progress(game: FoxHensRules, search: Search, ply: int, plies: int) -> bool:
    state = search.states[unsigned(ply)]
    if game.is_over(state):
        return _has_won(game, search, state)
    if plies == 0:
        return False
    if state.side == FOXES:
        if not is_promised(game, search, ply):
            return False
        if game.is_unsettled(state) and not game.penalty:
            return True

    hens = int(state.hens)
    rest = int(state.foxes) << 2 | 2 * int(state.returning) | int(state.side)
    memo = search.memo[unsigned(mix(mix(hens) ^ rest) & _MEMO_SIZE - 1)]
    is_known = memo.hens == hens and memo.rest == rest and not state.jumper
    if is_known and not memo.too_few < plies < memo.enough:
        return bool(plies >= memo.enough)

    is_winners_turn = bool(state.side == search.winner)
    forces = not is_winners_turn
    moves = scratch(game.max_moves, MOVE)
    for index in range(game.moves(state, moves)):
        _make_move(game, search, ply, int(moves[index]))
        if is_jump(int(moves[index])) and search.winner == HENS:
            keeps_the_win = True  # The position's own bit has said so.
        elif search.states[unsigned(ply + 1)].quiet == 0:
            keeps_the_win = is_promised(game, search, ply + 1)
        else:
            keeps_the_win = _forces_progress(game, search, ply + 1, plies - 1)
        if keeps_the_win == is_winners_turn:
            forces = is_winners_turn
            break

    if not state.jumper:
        if memo.hens != hens or memo.rest != rest:
            memo.hens = hens
            memo.rest = rest
            memo.enough = QUIET_MOVES + 1
            memo.too_few = 0
        memo.enough = min(memo.enough, plies) if forces else memo.enough
        memo.too_few = memo.too_few if forces else max(memo.too_few, plies)
    return forces
