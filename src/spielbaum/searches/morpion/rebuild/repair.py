"""A repair forces a line into the trial, and mends what that breaks.

The order of moves does not matter, so only what depends on the lines in the way is taken back.
"""

from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import HORIZONTAL
from spielbaum.native import Record, copy_items, kernel, random_bits, unsigned
from spielbaum.searches.morpion.rebuild.trial_board import (
    FullError,
    draw,
    hole_of,
    is_playable,
    preferred_line,
    toggle,
)

HOPELESS = -1
# A dot's fate is the worst among those of the dots on its line.
_KEPT, _POSTPONED, _LOST = range(3)
# Of the repairs that regain this many moves, 19 in 20 need no more than a few new lines to do so.
_FAR_SHORT = 20
_MOST_DETOURS = 4


@kernel
def force(
    game: Morpion, board: Record, line: int, removed: tuple[int, int, int], displaced: int
) -> tuple[int, int]:
    """Draw the line in place of the `removed` moves. Return how many moves stay and are lost.

    If the line adds the dot of the move `displaced`, what needs that dot is only postponed. The
    lost moves are left `aside`, in their order.
    """
    fate = board.fate
    length = min(removed) - 1
    for each in removed:
        fate[board.moves[unsigned(each)] >> 16 & 4095] = _LOST
    postponed = lost = 0
    for index in range(length + 1, board.length + 1):
        move = int(board.moves[unsigned(index)])
        worst = _KEPT
        for place in range(game.length):
            worst = max(worst, int(fate[HORIZONTAL[unsigned((move & 0xFFFF) + place)]]))
        fate[move >> 16 & 4095] = _POSTPONED if index == displaced else worst
        board.draft[unsigned(length + 1)] = move
        board.postponed[unsigned(postponed)] = board.aside[unsigned(lost)] = move
        length += worst == _KEPT
        postponed += worst & 1
        lost += worst >> 1
    for index in range(lost):
        toggle(board, int(board.aside[index]))
        fate[board.aside[index] >> 16 & 4095] = _KEPT
    for index in range(postponed):
        fate[board.postponed[index] >> 16 & 4095] = _KEPT
    length = draw(board, line, length)
    if length + postponed >= len(board.draft):
        raise FullError
    copy_items(board.draft[length + 1 :], board.postponed, postponed)
    return length + postponed, lost


@kernel
def mend(game: Morpion, board: Record, rng: Record, length: int, lost: int, shortcuts: bool) -> int:
    """Play the trial to its end, with as many of the lost moves as fit. Return its length."""
    detours = 0
    while True:
        line = preferred_line(game, board, random_bits(rng))
        if line < 0:
            return length
        is_old_dot = board.number[unsigned(hole_of(board, line))] != 0
        if shortcuts and length < board.length - _FAR_SHORT:
            is_old_line = int(board.starts[line >> 6 & 255]) >> (line & 63) & 1
            detours += 0 if is_old_line else 1 if is_old_dot else 2
            if detours > _MOST_DETOURS:
                return HOPELESS
        length = draw(board, line, length)
        if is_old_dot:
            length, lost = _replay(game, board, length, lost)


@kernel
def _replay(game: Morpion, board: Record, length: int, lost: int) -> tuple[int, int]:
    """Play the lost moves that fit, in one pass. Return the trial's length and those still lost.

    Going through them in their old order is a quick way to find most of those that fit.
    """
    left = 0
    for index in range(lost):
        move = int(board.aside[index])
        if is_playable(game, board, move & 0xFFFF):
            length = draw(board, move & 0xFFFF, length)
        else:
            board.aside[unsigned(left)] = move
            left += 1
    return length, left
