"""Cutting a game back to its first moves, so that its grid can be filled with other lines."""

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import TRACKS
from spielbaum.native import Array, Record, copy_items, kernel, popcount
from spielbaum.searches.morpion.rebuild.dependencies import depends, refresh
from spielbaum.searches.morpion.rebuild.trial_board import load


@kernel
def cut_back(game: Morpion, board: Record, root: State, rng: Record, lines: Array) -> int:
    """Bring the game's trunk to the front of `lines`, and return its length.

    The trunk is the largest set that one move depends on. Lines off the grid are then ruled out.
    """
    copy_items(board.fixed, root.blocked, TRACKS)
    load(game, board, root, rng, lines, len(lines))
    refresh(game, board, int(board.length))
    tip = largest = length = 0
    for move in range(1, board.length + 1):
        size = 0
        for word in board.needs[move]:
            size += popcount(word)
        tip, largest = (move, size) if size > largest else (tip, largest)
    for move in range(1, min(tip, len(lines)) + 1):  # Loading may have added moves.
        lines[length] = board.moves[move] & 0xFFFF
        length += depends(board, tip, move)
    for track in range(TRACKS):
        for place in range(game.length):
            board.fixed[track] |= ~board.dots[track] >> place
    return length
