"""Forcing a line into the trial, and mending what that breaks.

The order of moves does not matter, so only what depends on the lines in the way is taken back.
"""

from spielbaum.experts.rebuild.sheet import (
    POINTS,
    FullError,
    draw,
    favourite,
    hole_of,
    is_playable,
    toggle,
)
from spielbaum.games.morpion.rules import Morpion
from spielbaum.native import Record, copy_items, kernel, random_bits, unsigned

HOPELESS = -1
# A dot's fate is the worst among those of the dots on its line.
_KEPT, _POSTPONED, _LOST = range(3)
# Of the repairs that regain this many moves, 19 in 20 need no more than a few new lines to do so.
_FAR_SHORT, _DETOURS = 20, 4


@kernel
def force(
    game: Morpion, sheet: Record, line: int, roots: tuple[int, int, int], victim: int
) -> tuple[int, int]:
    """Draw the line in place of the roots. Return the trial's length, and how many moves it lost.

    If the line adds the dot of move `victim`, what needs that dot is only postponed. The lost
    moves are left `aside`, in their order.
    """
    fate, length = sheet.fate, min(roots) - 1
    for root in roots:
        fate[sheet.moves[unsigned(root)] >> 16 & 4095] = _LOST
    postponed = lost = 0
    for index in range(length + 1, sheet.length + 1):
        move, worst = int(sheet.moves[unsigned(index)]), _KEPT
        for place in range(game.length):
            worst = max(worst, int(fate[POINTS[unsigned((move & 0xFFFF) + place)]]))
        fate[move >> 16 & 4095] = _POSTPONED if index == victim else worst
        sheet.draft[unsigned(length + 1)] = move
        sheet.postponed[unsigned(postponed)] = sheet.aside[unsigned(lost)] = move
        length, postponed, lost = (
            length + (worst == _KEPT),
            postponed + (worst & 1),
            lost + (worst >> 1),
        )
    for index in range(lost):
        toggle(sheet, int(sheet.aside[index]))
        fate[sheet.aside[index] >> 16 & 4095] = _KEPT
    for index in range(postponed):
        fate[sheet.postponed[index] >> 16 & 4095] = _KEPT
    length = draw(sheet, line, length)
    if length + postponed >= len(sheet.draft):
        raise FullError
    copy_items(sheet.draft[length + 1 :], sheet.postponed, postponed)
    return length + postponed, lost


@kernel
def mend(game: Morpion, sheet: Record, rng: Record, length: int, lost: int, hasty: bool) -> int:
    """Play the trial to its end, with as many of the lost moves as fit. Return its length."""
    detours = 0
    while True:
        line = favourite(game, sheet, random_bits(rng))
        if line < 0:
            return length
        is_old_dot = sheet.number[unsigned(hole_of(sheet, line))] != 0
        if hasty and length < sheet.length - _FAR_SHORT:
            is_old_line = int(sheet.starts[line >> 6 & 255]) >> (line & 63) & 1
            detours += 0 if is_old_line else 1 if is_old_dot else 2
            if detours > _DETOURS:
                return HOPELESS
        length = draw(sheet, line, length)
        if is_old_dot:
            length, lost = _replay(game, sheet, length, lost)


@kernel
def _replay(game: Morpion, sheet: Record, length: int, lost: int) -> tuple[int, int]:
    """One pass in their old order is a quick way to find most of the lost moves that fit."""
    left = 0
    for index in range(lost):
        move = int(sheet.aside[index])
        if is_playable(game, sheet, move & 0xFFFF):
            length = draw(sheet, move & 0xFFFF, length)
        else:
            sheet.aside[unsigned(left)] = move
            left += 1
    return length, left
