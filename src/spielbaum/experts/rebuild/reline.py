"""Cutting a game back to its first moves, so that its grid can be filled with other lines."""

from spielbaum.experts.rebuild.needs import depends, refresh
from spielbaum.experts.rebuild.sheet import load
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import TRACKS
from spielbaum.games.protocols import State
from spielbaum.native import Array, Record, copy_items, kernel, popcount


@kernel
def cut_back(game: Morpion, sheet: Record, root: State, rng: Record, lines: Array) -> int:
    """Bring the game's trunk to the front of `lines`, and return its length.

    The trunk is the largest set that one move depends on. Lines off the grid are then ruled out.
    """
    copy_items(sheet.fixed, root.blocked, TRACKS)
    load(game, sheet, root, rng, lines, len(lines))
    refresh(game, sheet, int(sheet.length))
    tip = largest = length = 0
    for move in range(1, sheet.length + 1):
        size = 0
        for word in sheet.needs[move]:
            size += popcount(word)
        tip, largest = (move, size) if size > largest else (tip, largest)
    for move in range(1, min(tip, len(lines)) + 1):  # Loading may have added moves.
        lines[length] = sheet.moves[move] & 0xFFFF
        length += depends(sheet, tip, move)
    for track in range(TRACKS):
        for place in range(game.length):
            sheet.fixed[track] |= ~sheet.dots[track] >> place
    return length
