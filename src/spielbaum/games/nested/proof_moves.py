"""The moves that a proof in Meta tic-tac-toe must search, and the order in which to try them.

The question is whether the attacker wins. A side has a *threat* in a board if one move there would
settle that in its favour: it wins the game, or it leaves the attacker no way to win.

A position's *summary* is one word with seven sets of boards, as the mover sees them. A move changes
only its own board's bits, so the threats after it are found without playing it.
"""

import functools
from typing import Any

import numpy as np

from spielbaum.core.protocol import DECISIVE, State
from spielbaum.games.nested import tables
from spielbaum.games.nested.tables import COMPLETING, FLAT_ROWS, HAS_ROW, MEMBERS, TERNARY
from spielbaum.native import Array, kernel, lowest_bit, popcount, scratch, unsigned

# Each side's sets begin at one of these bits of a summary, and the closed boards at the last.
_MOVER, _FOE, _CLOSED = 0, 27, 54
# They are the boards that it can win at once, can still win, and can at once spoil for the other.
_TAKEABLE, _WINNABLE, _SPOILABLE = 0, 9, 18
_ALL = 511
_FIRST_BOARD = sum(1 << bit for bit in range(0, 63, 9))

_ROWS = (1 << tables.rows_of_three(2)).sum(axis=1)
_HOLDS_ROW = np.arange(512)[:, None] & _ROWS == _ROWS
_IN_ANY_ROW = np.bitwise_or.reduce(np.where(_HOLDS_ROW, _ROWS, 0), axis=1).astype(np.int16)
_IN_EVERY_ROW = np.bitwise_and.reduce(np.where(_HOLDS_ROW, _ROWS, _ALL), axis=1).astype(np.int16)
_POWERS = 3 ** np.arange(9)
_BITS_OF_COUNT = np.log2(MEMBERS.sum(axis=1) + 1)  # By a set, of its size plus 1.

# The columns of `outlooks`: each side's chance of a board, and what one move of the foe can change.
_OWN_CHANCE, _FOES_CHANCE, _FOES_GAIN, _OWN_LOSS = range(4)
# The defender's weights and the attacker's, fitted to the sizes of the proofs after 80,000 moves.
_WEIGHTS = np.array(
    [
        [3.22, -9.36, -5.32, -1.80, -0.76, -0.49, -6.72, 2.14, 1.09, 1.19],
        [9.07, -0.01, -0.78, -6.14, -0.66, -0.49, -5.09, 1.14, 1.39, 0.62],
    ]
)
_LEAST_HOPES = 0.01, 1e-6  # The defender's and the attacker's. Changes count relative to a hope.
_FAINT_HOPE = 0.15  # Below this all attacks will fail, so their order does not matter.
_HOPE_PER_BOARD = 0.3  # Where boards break ties, each is worth this much beside its rows.


@functools.cache
def summaries() -> Array:
    """Return the summary of each board of `every_board`, as if it were the first."""
    free, own, foe = tables.every_board()
    free = np.where(HAS_ROW[own] | HAS_ROW[foe], 0, free)
    summary = (free == 0).astype(np.int64) << _CLOSED
    for side, mine, theirs in ((_MOVER, own, foe), (_FOE, foe, own)):
        spoiling = HAS_ROW[theirs | free] * (COMPLETING[mine] | _IN_EVERY_ROW[theirs | free])
        summary |= (COMPLETING[mine] & free != 0).astype(np.int64) << side + _TAKEABLE
        summary |= HAS_ROW[mine | free].astype(np.int64) << side + _WINNABLE
        summary |= (spoiling & free != 0).astype(np.int64) << side + _SPOILABLE
    return np.asarray(summary)


@functools.cache
def outlooks() -> Array:
    """Return the four columns for each board of `every_board`."""
    free, own, foe = tables.every_board()
    free = np.where(HAS_ROW[own] | HAS_ROW[foe], 0, free)
    own_chances = tables.winning_chances()
    foes_chances = own_chances[TERNARY[foe] + 2 * TERNARY[own]]
    after_replies = np.arange(3**9)[:, None] + 2 * _POWERS * MEMBERS[free]
    gains = foes_chances[after_replies].max(axis=1) - foes_chances
    losses = own_chances - own_chances[after_replies].min(axis=1)
    return np.column_stack([own_chances, foes_chances, gains, losses])


@kernel
def proof_moves(game: Any, state: State, attacker: int, moves: Array, priorities: Array) -> int:
    """Leave out the moves that run into a threat, and find one that makes all replies do so."""
    side = int(state.side) & 1
    attacks = side == attacker
    boards = scratch(9, np.int64)
    summary = 0
    for leaf in range(9):
        own, foe = state.marks[side, leaf + 1], state.marks[1 - side, leaf + 1]
        boards[leaf] = TERNARY[unsigned(own)] + 2 * TERNARY[unsigned(foe)]
        summary |= int(game.board_summaries[unsigned(boards[leaf])]) << leaf
    if _is_hopeless(game, summary, _MOVER if attacks else _FOE):
        game.moves(state, moves)
        return 0 if attacks else DECISIVE

    leaves = _reach(summary, int(state.target))
    can_settle = _threats(game, summary, _MOVER, attacks) & leaves != 0
    summaries_after = scratch(game.max_moves, np.int64)
    replies_after = scratch(game.max_moves, np.int64)
    count = 0
    while leaves:
        leaf = lowest_bit(leaves)
        leaves &= leaves - 1
        other_boards = summary & ~(_FIRST_BOARD << leaf)
        cells = int(state.free[unsigned(leaf)])
        while cells:
            cell = lowest_bit(cells)
            cells &= cells - 1
            board = boards[unsigned(leaf)] + _POWERS[unsigned(cell)]
            after = other_boards | int(game.board_summaries[unsigned(board)]) << leaf
            moves[unsigned(count)] = 9 * leaf + cell
            is_safe = _threats(game, after, _FOE, not attacks) & _reach(after, cell) == 0
            free = int(state.free[unsigned(cell)]) & ~(int(cell == leaf) << cell)
            replies = _safe_replies(after, cell, free, _threats(game, after, _MOVER, attacks))
            if (is_safe & (replies == 0)) or (can_settle and _is_settled(game, after, attacks)):
                moves[0] = 9 * leaf + cell
                return DECISIVE
            summaries_after[unsigned(count)] = after
            replies_after[unsigned(count)] = replies
            count += is_safe
    if count > 1:
        _rate(game, boards, attacks, moves, summaries_after, replies_after, priorities[:count])
    return count


@kernel
def _set(summary: int, first_bit: int) -> int:
    return summary >> first_bit & _ALL


@kernel
def _won(summary: int, side: int) -> int:
    return _set(summary, side + _WINNABLE) & _set(summary, _CLOSED)


@kernel
def _reach(summary: int, target: int) -> int:
    """Return the boards in which a side may play that is sent to this one."""
    still_open = _set(summary, _CLOSED) ^ _ALL
    return 1 << target if still_open >> target & 1 else still_open


@kernel
def _spare_boards(summary: int, side: int) -> int:
    """Return by how many boards a side would lead if it won all that it still can."""
    return popcount(_set(summary, side + _WINNABLE)) - popcount(_won(summary, _FOE - side))


@kernel
def _is_hopeless(game: Any, summary: int, side: int) -> bool:
    if game.boards_break_ties and _spare_boards(summary, side) > 0:
        return False
    return not HAS_ROW[unsigned(_set(summary, side + _WINNABLE))]


@kernel
def _is_settled(game: Any, summary: int, attacks: bool) -> bool:
    """Return whether the mover has got its way."""
    has_won = bool(HAS_ROW[unsigned(_won(summary, _MOVER))])
    return has_won or (not attacks and _is_hopeless(game, summary, _FOE))


@kernel
def _threats(game: Any, summary: int, side: int, attacks: bool) -> int:
    """Return the boards in which a side has a threat. It misses some that rest on the tiebreak."""
    other = _FOE - side
    winning = _set(summary, side + _TAKEABLE) & int(COMPLETING[unsigned(_won(summary, side))])
    needed = int(_IN_EVERY_ROW[unsigned(_set(summary, other + _WINNABLE))])
    if attacks | (game.boards_break_ties and _spare_boards(summary, other) > 1):
        needed = 0
    return winning | _set(summary, side + _SPOILABLE) & needed


@kernel
def _safe_replies(summary: int, target: int, free: int, threats: int) -> int:
    """Return the target's free cells that lead to no threat, or all cells for a free choice."""
    closed = _set(summary, _CLOSED)
    lasting = threats & ~(1 << target)  # The reply may remove a threat in its own board.
    replies = free & ~(lasting | closed) if lasting else free
    return _ALL if closed >> target & 1 else replies


@kernel
def _rate(
    game: Any,
    boards: Array,
    attacks: bool,
    moves: Array,
    summaries_after: Array,
    replies_after: Array,
    priorities: Array,
) -> None:
    """Prefer moves that shift the hopes far, and that leave the foe few and harmless replies."""
    outlook = game.board_outlooks
    own_slopes, foes_slopes = scratch(9, np.float32), scratch(9, np.float32)
    own_hope = _hope(game, boards, _OWN_CHANCE, own_slopes) + _LEAST_HOPES[int(attacks)]
    if attacks and own_hope < _FAINT_HOPE:
        for index in range(len(priorities)):
            priorities[index] = 0
        return
    foes_hope = _hope(game, boards, _FOES_CHANCE, foes_slopes) + _LEAST_HOPES[int(not attacks)]
    weights = _WEIGHTS[unsigned(int(attacks))]
    for index in range(len(priorities)):
        move = int(moves[index]) & 0xFFFF  # Known to be positive, it divides faster.
        leaf, cell = unsigned(move // 9), unsigned(move % 9)
        before = unsigned(boards[leaf])
        after = unsigned(boards[leaf] + _POWERS[cell])
        target = after if cell == leaf else unsigned(boards[cell])
        own_change = own_slopes[leaf] * (outlook[after, _OWN_CHANCE] - outlook[before, _OWN_CHANCE])
        foes_change = outlook[after, _FOES_CHANCE] - outlook[before, _FOES_CHANCE]
        foes_change *= foes_slopes[leaf]
        foes_gain = foes_slopes[cell] * outlook[target, _FOES_GAIN]
        own_loss = own_slopes[cell] * outlook[target, _OWN_LOSS]

        summary = int(summaries_after[index])
        closed = _set(summary, _CLOSED)
        frees_the_foe = closed >> move % 9 & 1
        replies = 0 if frees_the_foe else int(replies_after[index])
        in_play = int(_IN_ANY_ROW[unsigned(_set(summary, _MOVER + _WINNABLE))])
        in_play |= int(_IN_ANY_ROW[unsigned(_set(summary, _FOE + _WINNABLE))])
        priorities[index] = (
            weights[0] * own_change
            + weights[1] * foes_change / (foes_change + 2 * foes_hope)
            + weights[2] * foes_gain / (foes_gain + foes_hope)
            + weights[3] * own_loss / (own_loss + own_hope)
            + weights[4] * _BITS_OF_COUNT[unsigned(replies)]
            + weights[5] * _BITS_OF_COUNT[unsigned(replies & ~closed)]
            + weights[6] * frees_the_foe
            + weights[7] * (closed >> move // 9 & 1)
            + weights[8] * (_threats(game, summary, _MOVER, attacks) != 0)
            + weights[9] * _BITS_OF_COUNT[unsigned(_set(summary, _MOVER + _TAKEABLE) & in_play)]
        )


@kernel
def _hope(game: Any, boards: Array, column: int, slopes: Array) -> float:
    """Return how many rows a side may expect, and write how that grows with each board's chance."""
    chances = scratch(9, np.float32)
    for leaf in range(9):
        chances[leaf] = game.board_outlooks[unsigned(boards[leaf]), column]
        slopes[leaf] = _HOPE_PER_BOARD * game.boards_break_ties
    for one, two, three in FLAT_ROWS:
        slopes[one] += chances[two] * chances[three]
        slopes[two] += chances[one] * chances[three]
        slopes[three] += chances[one] * chances[two]
    total = np.float32(0)
    for leaf in range(9):
        total += chances[leaf] * slopes[leaf]
    return float(total) / 3
