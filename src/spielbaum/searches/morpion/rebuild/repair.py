"""A repair forces a line into the trial, and mends what that breaks.

The order of moves does not matter, so only what depends on the lines in the way is taken back.
"""

from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import HORIZONTAL
from spielbaum.native import Record, copy_items, kernel, random_bits, unsigned
from spielbaum.searches.morpion.rebuild.trial_board import (
    dots_on,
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

    If the line adds the dot of the move `displaced`, what needs that dot stays. The lost moves are
    left `aside`, in their order. Most repairs are rejected, so the draft gets only the new moves,
    and `complete_draft` adds the others.
    """
    one, other, third = removed
    successor = line | int(board.moves[unsigned(displaced)]) & ~0xFFFF
    lost = 0
    for index in range(min(removed), board.length + 1):
        move = int(board.moves[unsigned(index)])
        has_hole = dots_on(game, ~board.trial_dots[move >> 6 & 255], move) != 0
        if has_hole | (index == one) | (index == other) | (index == third):
            board.aside[unsigned(lost)] = move
            lost += 1
            toggle(board, move)
            if index == displaced:
                toggle(board, successor)
    length = board.length - lost
    if not displaced:
        return draw(board, line, length), lost
    board.draft[unsigned(length + 1)] = successor
    return length + 1, lost


@kernel
def mend(game: Morpion, board: Record, rng: Record, length: int, lost: int, shortcuts: bool) -> int:
    """Play the trial to its end, with as many of the lost moves as fit. Return its length."""
    detours = 0
    has_regained_a_dot = False
    noise = random_bits(rng)
    while True:
        line = preferred_line(game, board, noise)
        if line < 0:
            return length
        is_old_line = int(board.starts[line >> 6 & 255]) >> (line & 63) & 1
        if is_old_line and has_regained_a_dot:
            length = _replay(game, board, length, lost)
            has_regained_a_dot = False
            continue
        has_regained_a_dot = board.number[unsigned(hole_of(board, line))] != 0
        if shortcuts and length < board.length - _FAR_SHORT:
            detours += 0 if is_old_line else 1 if has_regained_a_dot else 2
            if detours > _MOST_DETOURS:
                return HOPELESS
        length = draw(board, line, length)
        noise = random_bits(rng)


@kernel
def _replay(game: Morpion, board: Record, length: int, lost: int) -> int:
    """Play the lost moves that fit, in one pass, and return the trial's length.

    Going through them in their old order is a quick way to find most of those that fit.
    """
    for index in range(lost):
        line = int(board.aside[index]) & 0xFFFF
        if is_playable(game, board, line):
            length = draw(board, line, length)
    return length


@kernel
def complete_draft(game: Morpion, board: Record, first: int, lost: int, displaced: int) -> None:
    """Write the moves that have stayed into the draft, from move `first` on.

    Those that need the dot of the move `displaced` are postponed until the forced line has made it.
    """
    fate = board.fate
    forced = board.draft[unsigned(board.length - lost + 1)]
    for index in range(lost):
        fate[board.aside[index] >> 16 & 4095] = _LOST
    kept = first
    postponed = 0
    for index in range(first, board.length + 1):
        move = int(board.moves[unsigned(index)])
        worst = _KEPT
        for place in range(game.length):
            worst = max(worst, int(fate[HORIZONTAL[unsigned((move & 0xFFFF) + place)]]))
        fate[move >> 16 & 4095] = _POSTPONED if index == displaced else worst
        # Writing the move to both lists, and advancing only one, spares a branch.
        board.draft[unsigned(kept)] = move
        board.postponed[unsigned(postponed)] = move
        kept += worst == _KEPT
        postponed += worst == _POSTPONED
    for index in range(first, board.length + 1):
        fate[board.moves[unsigned(index)] >> 16 & 4095] = _KEPT
    board.draft[unsigned(kept)] = forced
    copy_items(board.draft[kept + 1 :], board.postponed, postponed)
